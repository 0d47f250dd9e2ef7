"""The installer's parts that need no download. scripts/installer/check.sh tries a whole one."""

import os
import platform
import plistlib
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[1] / "scripts" / "installer"
register = runpy.run_path(str(SCRIPTS / "finish.py"))["register"]
pytestmark = pytest.mark.skipif(os.name != "posix", reason="these are the installers of Linux and macOS")


@pytest.fixture
def user(tmp_path, monkeypatch):
    (folder := tmp_path / "Zoë's $home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    return folder


def stand_in(home):
    """A Python that only prints its arguments."""
    files = {
        "bin/python": '#!/bin/sh\nprintf "%s\\n" "$@"',
        "lib/python3/site-packages/simgui/resources/icon.svg": "<svg/>",
        "simgui.icns": "",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
        (home / name).chmod(0o755)
    return home


@pytest.fixture
def installer(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    write_script = runpy.run_path(str(SCRIPTS / "build.py"))["write_script"]
    ours = f"{platform.system()} {platform.machine()}"
    yield lambda system=ours: write_script(stand_in(tmp_path / "payload"), system, tmp_path / "simgui.sh")
    del sys.modules["payload"]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def test_installing_again_replaces_the_program_and_nothing_else(user, installer):
    assert run("sh", installer(), user).returncode == 0
    (user / "mine.net").touch()
    (user / "simgui-python" / "outdated").touch()
    assert run("sh", installer(), user).stdout.endswith(f"{user}/simgui-python/finish.py\n")
    assert sorted(path.name for path in user.iterdir()) == ["mine.net", "simgui-python"]
    assert not (user / "simgui-python" / "outdated").exists()


def test_a_damaged_installer_leaves_the_earlier_program(user, installer):
    run("sh", script := installer(), user)
    script.write_bytes(script.read_bytes()[:-150])
    result = run("sh", script, user)
    assert result.returncode == 1 and "damaged" in result.stderr
    assert [path.relative_to(user).parts[0] for path in user.glob("*/bin/python")] == ["simgui-python"]


def test_an_installer_for_another_computer_says_so(user, installer):
    result = run("sh", installer("Darwin ppc"))
    assert result.returncode == 1 and "is for Darwin ppc" in result.stderr
    assert not any(user.iterdir())


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_the_command_works_and_removing_keeps_the_users_files(user, system):
    home = stand_in(user / "program" / "simgui-python")
    (mine := user / "program" / "mine.net").touch()
    register(home, system)
    assert run(home.parent / "simgui", "my file.net").stdout.splitlines() == ["-I", "-m", "simgui", "my file.net"]
    register(home, system, remove=True)
    assert list(home.parent.iterdir()) == [mine]
    assert not list(user.rglob("*simgui*"))


def test_the_mac_application_names_its_program_and_the_file_types(user):
    register(stand_in(user / "program" / "simgui-python"), "darwin")
    contents = user / "Applications" / "simgui.app" / "Contents"
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    assert run(contents / "MacOS" / facts["CFBundleExecutable"]).stdout.split() == ["-I", "-m", "simgui"]
    assert [kind["CFBundleTypeExtensions"] for kind in facts["CFBundleDocumentTypes"]] == [["net"], ["wld"]]
