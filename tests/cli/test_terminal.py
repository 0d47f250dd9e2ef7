import sys

import pytest

from simgui.cli import terminal


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_run_shows_progress_only_on_a_terminal(command, monkeypatch, is_terminal):
    monkeypatch.setattr(terminal, "_PATIENCE", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    result = command("run pair.net --steps 100 --csv -")
    assert ("100%" in result.err) == is_terminal
    assert len(result.lines) == 102
