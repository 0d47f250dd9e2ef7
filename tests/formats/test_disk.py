import os

import pytest

from simgui.errors import FileError
from simgui.formats import disk


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "a.net"
    disk.write_text(path, "old é")
    with pytest.raises(FileError, match="disk is full"), disk.writing(path) as stream:
        stream.write(b"half")
        raise OSError(28, "No space left on device")
    assert (disk.read_text(path), list(tmp_path.iterdir())) == ("old é", [path])


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and modes")
def test_saving_keeps_a_link_and_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    disk.write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


@pytest.mark.parametrize("name", ["", "missing/a.net", "a\0b", "x" * 5000], ids=["folder", "missing", "nul", "long"])
def test_an_impossible_path_is_a_file_error(tmp_path, name):
    with pytest.raises(FileError):
        disk.read_text(tmp_path / name)
    with pytest.raises(FileError):
        disk.write_text(tmp_path / name, "text")


def test_other_encodings_and_huge_files_are_refused(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("format = 1", encoding="utf-16")
    with pytest.raises(FileError, match="UTF-8"):
        disk.read_text(tmp_path / "a")
    monkeypatch.setattr(disk, "MAX_FILE_BYTES", 5)
    with pytest.raises(FileError, match="limit"):
        disk.read_text(tmp_path / "a")


def test_saving_works_on_a_disk_that_keeps_no_permissions(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("shutil.copymode", refuse)
    for text in ("old", "new"):
        disk.write_text(tmp_path / "a", text)
    assert (tmp_path / "a").read_text() == "new"
