"""The zip that holds a workspace. It is read in memory, and nothing is ever unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from simgui.errors import FileError
from simgui.simbrain.markup import Budget

MAX_MEMBERS = 2000
CONTENTS = "contents.xml"


class Archive:
    """A workspace's members, by their paths relative to its table of contents."""

    def __init__(self, content: bytes, budget: Budget) -> None:
        if content.count(b"PK\x01\x02") > MAX_MEMBERS:  # each member's record in the directory starts so
            raise FileError(f"is an archive with more than the limit of {MAX_MEMBERS:,} members")
        with _explained():
            self._zip, self._budget = zipfile.ZipFile(io.BytesIO(content)), budget
        self._members = {member.filename.replace("\\", "/"): member for member in self._zip.infolist()}
        # A workspace that was unpacked and packed again sits in a folder.
        tables = [name for name in self._members if name.rpartition("/")[2] == CONTENTS]
        if not tables:
            raise FileError(
                "is not a supported kind of file: it is a zip archive, but no Simbrain workspace; "
                "if there are workspaces inside it, unpack it first"
            )
        self._folder = min(tables, key=len).removesuffix(CONTENTS)

    def read(self, name: str) -> bytes:
        """A member's unpacked bytes, which count against the budget."""
        member = self._members.get(self._folder + name.replace("\\", "/"))
        if member is None:
            raise FileError("is missing from the archive")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FileError("is compressed in a way that Simbrain never uses; pack it as an ordinary zip")
        self._budget.spend_bytes(member.file_size)
        with _explained(), self._zip.open(member) as stream:
            return stream.read(member.file_size + 1)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError:
        raise FileError("is a zip archive that is damaged, cut short or locked with a password") from None
