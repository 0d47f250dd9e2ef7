"""Reading and writing files, with errors fit for a user."""

import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from simgui.errors import FileError
from simgui.formats.kinds import Kind, kind_of_content, kinds_of
from simgui.progress import report

MAX_FILE_BYTES = 1_000_000_000
PIECE = 2**16
"""Characters. Work on one giant string would keep other threads waiting."""
PathLike = str | os.PathLike[str]
_CAUSES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "the disk is full; make room or save elsewhere"),
    **dict.fromkeys(
        (errno.EACCES, errno.EPERM, errno.EROFS), "its folder is read-only, or it is in use; save elsewhere"
    ),
}


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise FileError(f"{path!r} is not a file name")
    return Path(path)


def same_file(first: PathLike, second: PathLike) -> bool:
    """Also by another spelling, where the disk ignores letter case. Neither need exist."""
    with suppress(OSError):
        return Path(first).samefile(second)
    return Path(os.path.realpath(first)) == Path(os.path.realpath(second))


def read_text(path: PathLike) -> str:
    return "".join(read_pieces(path))


def read_pieces(path: PathLike) -> list[str]:
    file, pieces = as_path(path), list[str]()
    try:
        if (size := file.stat().st_size) > MAX_FILE_BYTES:
            raise FileError(f"{file}: is larger than the limit of {MAX_FILE_BYTES // 10**6:,} MB")
        with file.open(encoding="utf-8-sig") as stream:
            while piece := stream.read(PIECE):
                pieces.append(piece)
                report(min(len(pieces) * PIECE / max(size, 1), 1))
        return pieces
    except UnicodeDecodeError:
        raise FileError(f"{file}: is not UTF-8 text; if it is a text file, save it again as UTF-8") from None
    except OSError as error:
        raise FileError(f"{file}: cannot be read: {error.strerror}") from None


def read_bytes(path: Path, limit: int) -> bytes:
    """The message leaves the file's name to the caller."""
    try:
        if path.stat().st_size > limit:
            raise FileError(f"is larger than the limit of {limit // 10**6:,} MB for its kind of file")
        return path.read_bytes()
    except OSError as error:
        raise FileError(f"cannot be read: {error.strerror}") from None


def digest(path: Path) -> str | None:
    """Stands for a file's content. None for what is missing, unreadable, too large or a pipe."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def require_writable(path: PathLike, kind: Kind | None = None) -> None:
    """Refuse now what `writing` would refuse after the work. Without `kind`, it is neither a network nor a world."""
    with _explained(path) as target:
        if target.is_dir():
            raise FileError(f"{path}: is a folder; name a file")
        if target.exists() and not target.is_file():
            return
        if not (target := target.resolve()).parent.is_dir():
            raise FileError(f"{path}: its folder does not exist; create it first")
        _require_not_read_only(path, target)
        _require_same_kind(path, target, [kind] if kind else ["table", "picture", None])
        draft = _draft_of(target)
        draft.touch(exist_ok=False)
        draft.unlink()


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose content replaces the file once it is complete. A failure leaves the old file whole.

    A file of another kind is never replaced: a network by a table, say.
    """
    with _explained(path) as target:
        if target.exists() and not target.is_file():  # a pipe or device cannot be replaced
            with target.open("wb") as stream:
                yield stream
            return
        target = target.resolve()
        _require_not_read_only(path, target)
        draft = _draft_of(target)
        try:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                _require_same_kind(path, target, [kind_of_content(draft)])
            with suppress(OSError):  # it may be new, and many USB sticks and shared drives keep no permissions
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: PathLike) -> Iterator[Path]:
    target = as_path(path)
    try:
        yield target
    except OSError as error:
        reason = _CAUSES.get(error.errno or 0, error.strerror)
        kept = ". The file that was there is unchanged" if os.path.isfile(target) else ""  # noqa: PTH113 (never raises)
        raise FileError(f"{path}: cannot be written: {reason}{kept}") from None


def _draft_of(target: Path) -> Path:
    return target.with_name(f".simgui-{secrets.token_hex(6)}.tmp")


def _require_not_read_only(path: PathLike, target: Path) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise FileError(f"{path}: is read-only; save under another name")


def _require_same_kind(path: PathLike, target: Path, new: list[Kind | None]) -> None:
    if target.exists() and target.stat().st_size and set(old := kinds_of(target)).isdisjoint(new):
        held = f"a {old[0]}" if old[0] else "another kind of file"
        instead = f"a {new[0]}" if len(new) == 1 and new[0] else "this output"
        raise FileError(f"{path}: is {held}, which {instead} may not replace; choose another name, or delete it first")


def write_text(path: PathLike, text: str) -> None:
    with writing(path) as stream:
        stream.write(text.encode())
