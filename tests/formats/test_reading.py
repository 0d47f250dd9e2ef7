import re
from pathlib import Path

import pytest

from simgui import formats
from simgui.environments.smell.parts import OBJECTS
from simgui.errors import FileError


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"PK\x05\x06" + bytes(18), "zip"),
        (b"* divider\nR1 in out 10k\nR2 out 0 10k\n.END\n", "circuit netlist"),
        (b'(export (version D)\n  (design (source "a.sch")))', "circuit netlist"),
        (b'\xef\xbb\xbf\n<?xml version="1.0"?><network/>', "XML"),
        (b'% a graph\r\n*Vertices 2\r\n1 "a"\r\n', "Pajek"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "binary"),
    ],
)
def test_other_kinds_of_file_are_named(tmp_path, content, kind):
    (tmp_path / "other.net").write_bytes(content)
    with pytest.raises(FileError, match=rf"other\.net: is not a supported kind of file: it is .*{kind}"):
        formats.read(tmp_path / "other.net")


@pytest.mark.parametrize("text", ["", "Dear reader, hello\n", "a,b\n1,2\n"])
def test_other_text_is_not_taken_for_a_faulty_file_of_ours(tmp_path, text):
    (tmp_path / "other.net").write_text(text)
    with pytest.raises(FileError, match="not a simgui file"):
        formats.read(tmp_path / "other.net")


def test_utf16_asks_for_utf8(tmp_path):
    (tmp_path / "a.wld").write_text("format = 1\nobjects = []", encoding="utf-16")
    with pytest.raises(FileError, match="as UTF-8"):
        formats.read(tmp_path / "a.wld")


@pytest.mark.parametrize("name", ["missing.net", "missing", "x" * 5000])
def test_a_missing_file(name):
    with pytest.raises(FileError, match="no such file"):
        formats.read(name)


def test_the_manuals_examples_open(tmp_path):
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    counts = []
    for text in re.findall(r"```toml\n(.*?)```", page, re.DOTALL):
        (tmp_path / "example").write_text(text, encoding="utf-8")
        model = formats.read(tmp_path / "example").model
        counts.append((len(model[OBJECTS]), len(model.neurons), len(model.links)))
    assert counts == [(2, 0, 0), (1, 0, 0), (0, 2, 1), (0, 2, 0)]
