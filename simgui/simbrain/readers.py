"""Registers the readers of Simbrain's files, most of which load only once such a file turns up."""

from pathlib import Path

from simgui.formats.document import Document
from simgui.formats.reading import file_readers, text_readers
lazy from simgui.simbrain import classic_network, classic_world, listings, opening

_ZIP, _XML = rb"PK(\x03\x04|\x05\x06)", rb"(\xef\xbb\xbf)?\s*<|\xff\xfe<\x00|\xfe\xff\x00<"
_HEAD_PIECES = 32

file_readers[_ZIP] = lambda path: opening.read_workspace(path)
file_readers[_XML] = lambda path: opening.read_markup(path)


@text_readers.append
def _read_text(path: Path, pieces: list[str]) -> Document | None:
    start = "".join(pieces[:_HEAD_PIECES])
    for reader in (classic_network, classic_world):
        if reader.recognises(start):
            return reader.parse("".join(pieces))
    return opening.read_listing(listings.of_lines("".join(pieces)), path) if listings.recognises(start) else None
