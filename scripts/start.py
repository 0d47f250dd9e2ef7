"""Set up simgui in .venv, then open its window or run its tests. Needs nothing but Python 3.15 or later.

python scripts/start.py [ARGUMENTS FOR simgui]
python scripts/start.py --test [ARGUMENTS FOR pytest]
"""

import os
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def unsupported(system, machine, version):
    """Why the libraries have no builds for this computer, if so. `version` is that of macOS or of glibc."""
    numbers = tuple(int(part) for part in version.split(".") if part.isdigit())
    if system == "Darwin" and machine == "x86_64":
        return "Numba has no builds for Intel Macs. If this Mac has Apple silicon, use a Python that is made for that."
    if system == "Darwin" and numbers and numbers < (14,):
        return f"Qt needs macOS 14 or later, but this is {version}."
    if system == "Windows" and machine != "win-amd64":
        return "Numba has builds only for Windows on x86-64. Use a Python that is made for that."
    oldest = (2, 39) if machine == "aarch64" else (2, 34)
    if system == "Linux" and numbers and numbers < oldest:
        return f"Qt needs a Linux with glibc {oldest[0]}.{oldest[1]} or later, but this has {version}."
    return ""


def require_builds():
    system = platform.system()
    machine = sysconfig.get_platform() if system == "Windows" else platform.machine()  # Windows names the real chip
    if cause := unsupported(system, machine, platform.mac_ver()[0] or platform.libc_ver()[1]):
        sys.exit(f"simgui cannot be installed here. {cause}")


def set_up(extras):
    """Install once, and again whenever the project's requirements, its place or the version of Python have changed."""
    receipt = HOME / f"installed{extras}.txt"
    wanted = f"{ROOT} {sys.version_info[:2]}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    if PYTHON.exists() and receipt.exists() and receipt.read_bytes() == wanted:
        return
    print(f"Setting up {HOME}. This takes a minute or two, once.", file=sys.stderr)
    ours = f"version = {sys.version_info.major}.{sys.version_info.minor}."
    settings = HOME / "pyvenv.cfg"
    renewal = ["--clear"] if settings.exists() and ours not in settings.read_text() else []
    if subprocess.call([sys.executable, "-m", "venv", *renewal, HOME]):
        sys.exit("Could not make a virtual environment. On Debian or Ubuntu: sudo apt install python3-venv")
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", "." + extras]
    if subprocess.call(install, cwd=ROOT):
        sys.exit("Could not install the libraries; the lines above say why. If a download failed, run this again.")
    if not extras:
        subprocess.call([PYTHON, "-m", "simgui.precompiling"], cwd=ROOT)
    receipt.write_bytes(wanted)


def main(arguments):
    require_builds()  # first, since a newer Python would not help
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit(f"simgui needs Python 3.15 or later, but this is {sys.version.split()[0]}.")
    if arguments[:1] == ["--test"]:
        set_up("[test]")
        os.chdir(ROOT)
        command = [PYTHON, "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "4", *arguments[1:]]
    else:
        set_up("")
        command = [PYTHON, "-m", "simgui", *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
