from pathlib import Path

import pytest

import simgui
from simgui.gui.shell import files
from simgui.gui.shell.settings import settings


@pytest.mark.parametrize(
    "content",
    [
        b"[General]\nlayout=abc\ngeometry=1, 2\ntheme=pink\nrecent=a\\0b\n",
        b"[General]\nlayout=@ByteArray(\\0\\0\\0\\xff)\n",
        b"[General]\nlayout=@Variant(\\0\\0\\0\\x7f\\0)\ngeometry=@Invalid()\nrecent=@Size(1 2)\n",
        bytes(range(256)) + b"\n[Gen",
    ],
)
def test_a_damaged_settings_file_heals(content):
    file = Path(settings().fileName())
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    window = simgui.show()
    assert window.isVisible() and window.scheme == "system" and files.recent_files() == []
    window.close()
    window.deleteLater()
    assert b"layout=" in file.read_bytes() and settings().contains("layout")


def test_a_layout_with_a_zeroed_block_is_forgotten(window):
    window.close()
    stored = settings()
    layout = stored.value("layout")
    stored.setValue("layout", layout.replace(20, 30, bytes(30)))
    assert not settings().contains("layout")


def test_going_back_from_quit_leaves_a_training_running(user, window):
    window.files.open("xor")
    window.sim.training.set(recipe={"steps": 100_000_000})
    user.choose("train")
    controller = window.features["training"].controller
    user.until(lambda: controller.doing == "Training")
    asked = user.will_answer("Cancel")
    window.files.quit()
    assert window.isVisible() and controller.busy and "still running" in asked[0]
    assert not controller._progress.cancelled
    window.close()
    assert controller._progress.cancelled
