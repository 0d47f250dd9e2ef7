"""Gathers what an installer holds: a Python, simgui, its libraries and Gymnasium, less what is never used."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PYTHON = PROJECT["requires-python"].removeprefix(">=")
WHEELS = {
    "linux-64": "x86_64-manylinux_2_34",
    "linux-aarch64": "aarch64-manylinux_2_39",
    "osx-arm64": "aarch64-apple-darwin",
    "win-64": "x86_64-pc-windows-msvc",
}
"""Each platform by conda's name, and by uv's."""
X11 = ("cursor", "icccm", "image", "keysyms", "render-util", "util")
"""Qt needs these parts of xcb, and not every Linux desktop has them."""

UNUSED_OF_PYTHON = """
    conda-meta etc include libs man sbin share Scripts Tools *-conda-* **/__pycache__ **/*.a **/*.pdb
    Library/include Library/lib Library/share Library/bin/*.exe Library/bin/t[ck]*.dll DLLs/instrumented DLLs/_t[ek]*
    lib/cmake lib/pkgconfig lib/terminfo lib/itcl* lib/sqlite* lib/t[cdhk]* lib/libt[ck]* lib/libgomp* lib/libitm*
    lib/libquadmath* lib/libreadline* lib/libhistory* lib/libX* lib/libxcb* **/lib-dynload/_t[ek]* **/site-packages/*
    lib/libedit* lib/libform* lib/libmenu* lib/libncurses* lib/libpanel* lib/libtinfo* **/readline.* **/_curses*
    **/idlelib **/tkinter **/turtledemo **/test
""".split()  # noqa: SIM905
UNUSED_OF_QT = """
    qml translations typesystems include glue metatypes libexec doc scripts icudtl.dat cmake
    *.exe *.lib *.app opengl32sw.dll
    assistant designer linguist lrelease lupdate svgtoqml qml* *6qml* *Qml* *Quick* *Labs* *Lottie* *Designer* *Help*
    *Sql* *UiTools* *Network* *Concurrent* *PrintSupport* *Xml* *Compositor* *EglF* *eglfs* *qvnc* *qpdf*
    *virtualkeyboard* generic networkinformation printsupport sqldrivers tls vectorimageformats *-server
""".split()  # noqa: SIM905
UNUSED_OF_LIBRARIES = [
    *("bin", ".lock", "**/tests", "**/*.pyi", "pygame/docs", "pygame/examples", "pyqtgraph/examples"),
    "*.dist-info/direct_url.json",  # it names the folder that this was built in
    *(f"PySide6/**/{pattern}" for pattern in UNUSED_OF_QT),
]


def gather(platform, home):
    """Make `home` a Python that has simgui, and that runs wherever it is put."""
    libraries = home / ("Lib" if platform == "win-64" else f"lib/python{PYTHON}") / "site-packages"
    add_python(platform, home)
    add_libraries(platform, libraries)
    if platform.startswith("linux"):
        # Wheels that carry libraries of their own can be damaged by `strip`, so most are left alone.
        heavy = ["bin/python", "**/lib-dynload/*.so", "lib/libcrypto.so.?", "**/libllvmlite.so"]
        subprocess.run(["strip", *(file.resolve() for pattern in heavy for file in home.glob(pattern))], check=True)
        for library in home.glob("lib/libxcb-*"):  # Qt looks only beside itself
            link = libraries / "PySide6/Qt/lib" / library.name
            link.symlink_to(library.relative_to(link.parent, walk_up=True))


def add_python(platform, home):
    x11 = ["xcb-util-cursor", "xcb-util-wm", "xcb-util-keysyms"] if platform.startswith("linux") else []
    source = ["--override-channels", "--channel", "conda-forge", "--platform", platform, f"python={PYTHON}", *x11]
    # Paths that are compiled in, such as that of OpenSSL's settings, must lead where no stranger can write.
    place = ["--prefix", home, "--relocate-prefix", "/opt/simgui", "--always-copy", "--no-pyc", "--no-shortcuts"]
    subprocess.run(["micromamba", "create", "--yes", *source, *place], check=True, stdout=subprocess.DEVNULL)
    for record in home.glob("conda-meta/*.json"):
        licences = Path(json.loads(record.read_text("utf-8"))["extracted_package_dir"], "info", "licenses")
        if licences.is_dir():
            shutil.copytree(licences, home / "licences" / record.stem)
    xcb = {file: file.read_bytes() for part in X11 for file in home.glob(f"lib/libxcb-{part}.so.?")}
    prune(home, UNUSED_OF_PYTHON)
    prune(home, ["bin/*"], kept=("bin/python", "bin/python3", f"bin/python{PYTHON}"))
    for file, content in xcb.items():
        file.write_bytes(content)


def add_libraries(platform, folder):
    with TemporaryDirectory() as scratch:
        subprocess.run(["uv", "build", "--quiet", "--out-dir", scratch, ROOT], check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        target = ["--target", folder, "--python-version", PYTHON, "--python-platform", WHEELS[platform]]
        options = ["--quiet", "--only-binary", ":all:", "--link-mode", "copy"]
        oldest = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
        subprocess.run(["uv", "pip", "install", *options, *target, f"{wheel}[gym]"], check=True, env=oldest)
    prune(folder, UNUSED_OF_LIBRARIES, kept=("numpy/_core/tests",))  # NumPy's own code imports these


def prune(folder, patterns, kept=()):
    for pattern in patterns:
        for path in sorted(folder.glob(pattern, case_sensitive=True), reverse=True):
            if path.relative_to(folder).as_posix() not in kept:
                shutil.rmtree(path) if path.is_dir(follow_symlinks=False) else path.unlink()
