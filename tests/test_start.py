import runpy
from pathlib import Path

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
        (("Windows", "AMD64", ""), ""),
    ],
)
def test_a_computer_without_builds_is_told_why(computer, cause):
    found = START["unsupported"](*computer)
    assert cause in found and bool(found) == bool(cause)
