import pytest
from PySide6.QtCore import QTimer

import simgui
from simgui.cli.arguments import parse
from simgui.cli.window import execute


def test_a_double_click_on_a_damaged_file_is_answered_in_a_box(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr("gc.freeze", lambda: None)
    (file := tmp_path / "damaged.net").write_text("{")
    told = []
    QTimer.singleShot(0, lambda: (told.append((box := qapp.activeModalWidget()).text()), box.accept()))
    with pytest.raises(simgui.SimguiError, match="damaged"):
        execute(parse(["--desktop", str(file)]))
    assert "could not be opened" in told[0] and "damaged.net" in told[0]
