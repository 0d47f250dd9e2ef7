import numpy as np
import pytest

import simgui
from simgui import formats, progress
from simgui.errors import FileError
from simgui.formats import native, toml_text
from simgui.formats.packing import pack, unpack


@pytest.mark.parametrize("size", [3, 7, 64, 1001])
def test_a_long_array_is_read_whole_wherever_the_text_is_cut(monkeypatch, size):
    monkeypatch.setattr(toml_text, "_LONG", 2000)
    values = np.random.default_rng(0).random(500)
    text = f"a = 'b'\nc = {{ d = '{pack(values)}', e = '{pack(values[:3])}' }}\n"
    content = toml_text.loads([text[at : at + size] for at in range(0, len(text), size)])
    assert content["a"] == "b" and isinstance(content["c"]["d"], toml_text.Packed)
    assert [unpack(each, "").tolist() for each in content["c"].values()] == [values.tolist(), values[:3].tolist()]


@pytest.mark.parametrize("line", ["notes = {}", "notes = [{}]", "format = {}", "[run]\nseed = {}", "[gauge]\non = {}"])
def test_a_long_array_in_the_wrong_place_is_refused(tmp_path, line):
    text = line.format(f"'{pack(np.zeros(300_000))}'") + "\n[network]\nneurons = []\nlinks = []"
    (file := tmp_path / "a.net").write_text(text if text.startswith("format") else "format = 1\n" + text)
    with pytest.raises(FileError) as refusal:
        formats.read(file)
    assert len(str(refusal.value)) < 400


def test_reading_says_how_far_it_is_and_can_be_stopped():
    shares = []
    with progress.followed(shares.append):
        formats.read("xor")
    known = [share for share in shares if share is not None]
    assert known == sorted(known) and known[0] < 0.3 < 0.8 < known[-1] <= 1

    def cancel(_share):
        raise progress.Cancelled

    text = native.network_text(simgui.load("xor").model)
    with pytest.raises(progress.Cancelled), progress.followed(cancel):
        native.parse(text)
