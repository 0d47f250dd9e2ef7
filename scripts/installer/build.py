"""Build an installer for the system that this runs on: python scripts/installer/build.py [FOLDER]

It needs conda's `constructor` and `micromamba` on the path. The installer holds a Python and all libraries, and needs
neither an administrator nor a network.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
# Qt needs these on Linux, and not every desktop has them.
X11 = ["xcb-util-cursor", "xcb-util-wm", "xcb-util-keysyms"]
UNUSED = [
    "bin",
    "**/tests",
    "**/*.pyi",
    *(
        f"PySide6/**/{name}"
        for name in ("qml", "translations", "typesystems", "include", "glue", "metatypes", "libexec")
    ),
    *(f"PySide6/**/*{part}*" for part in ("Quick", "Qml", "Designer", "Labs", "Help", "Sql", "Lottie", "UiTools")),
    *(f"PySide6/{tool}*" for tool in ("assistant", "designer", "linguist", "lrelease", "lupdate", "qml")),
]
KEPT = ("numpy/_core/tests",)
"""NumPy's own code imports these."""


def gather_libraries(folder):
    """simgui with all that it needs, and Gymnasium, less what it never uses."""
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", folder, f"{ROOT}[gym]"]
    subprocess.run(command, check=True)
    for path in [path for pattern in UNUSED for path in folder.glob(pattern)]:
        if path.exists() and path.relative_to(folder).as_posix() not in KEPT:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for record in folder.glob("*.dist-info/direct_url.json"):  # it names the folder that this was built in
        record.unlink()


def recipe():
    windows = sys.platform == "win32"
    return {
        "name": "simgui",
        "version": VERSION,
        "channels": ["conda-forge"],
        "specs": [
            f"python={sys.version_info.major}.{sys.version_info.minor}",
            *(X11 if sys.platform == "linux" else []),
        ],
        "installer_type": {"win32": "exe", "darwin": "pkg"}.get(sys.platform, "sh"),
        "license_file": str(ROOT / "LICENSE"),
        "default_prefix": r"%LOCALAPPDATA%\simgui" if windows else "$HOME/.local/share/simgui-program",
        "extra_files": ["libraries.tar.xz", "finish.py"],
        "post_install": "finish.bat" if windows else "finish.sh",
        "initialize_conda": False,
        "register_envs": False,
        "check_path_spaces": False,
        "keep_pkgs": False,
    } | ({"register_python": False, "pre_uninstall": "remove.bat"} if windows else {})


def main(destination="dist"):
    with TemporaryDirectory() as name:
        folder = Path(name)
        gather_libraries(folder / "libraries")
        with tarfile.open(folder / "libraries.tar.xz", "w:xz") as archive:
            for path in sorted((folder / "libraries").iterdir()):
                archive.add(path, path.name)
        shutil.copy(HERE / "finish.py", folder)
        (folder / "finish.sh").write_text('#!/bin/sh\n"$PREFIX/bin/python" -I "$PREFIX/finish.py"\n')
        (folder / "finish.bat").write_text('"%PREFIX%\\python.exe" -I "%PREFIX%\\finish.py"\n')
        (folder / "remove.bat").write_text('"%PREFIX%\\python.exe" -I "%PREFIX%\\finish.py" --remove\n')
        (folder / "construct.yaml").write_text(json.dumps(recipe()))
        tool = [] if sys.platform == "win32" else ["--conda-exe", shutil.which("micromamba")]
        subprocess.run(["constructor", folder, "--output-dir", destination, *tool], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
