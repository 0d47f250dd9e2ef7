import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

START = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "start.py"))


@pytest.mark.parametrize(
    ("computer", "cause"),
    [
        (("Darwin", "x86_64", "15.1"), "Intel Macs"),
        (("Darwin", "arm64", "13.6.1"), "macOS 14"),
        (("Linux", "x86_64", "2.31"), "glibc 2.34"),
        (("Linux", "aarch64", "2.36"), "glibc 2.39"),
        (("Darwin", "arm64", "14.0"), ""),
        (("Linux", "x86_64", "2.36"), ""),
        (("Windows", "win-arm64", ""), "x86-64"),
        (("Windows", "win-amd64", ""), ""),
    ],
)
def test_a_computer_without_builds_is_told_why(computer, cause):
    found = START["unsupported"](*computer)
    assert cause in found and bool(found) == bool(cause)


def test_an_intel_mac_is_not_sent_for_a_newer_python(monkeypatch):
    monkeypatch.setitem(START["main"].__globals__, "sys", SimpleNamespace(version_info=(3, 9), exit=sys.exit))
    mac = SimpleNamespace(system=lambda: "Darwin", machine=lambda: "x86_64", mac_ver=lambda: ("15.1",))
    monkeypatch.setitem(START["main"].__globals__, "platform", mac)
    with pytest.raises(SystemExit, match="Numba has no builds for Intel Macs"):
        START["main"]([])
