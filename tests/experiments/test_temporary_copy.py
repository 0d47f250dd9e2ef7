import tempfile

import pytest

import simgui


def sweep():
    return simgui.sweep(simgui.load("braitenberg"), {}, ["distance"], steps=2, seeds=1, workers=1)


def test_a_sweep_leaves_no_copy_of_the_network_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert sweep().complete and not list(tmp_path.glob("simgui-*"))


def test_a_temporary_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(simgui.SimguiError, match="temporary folder"):
        sweep()
