"""Build an installer that needs no Python, no administrator and no network, and print its path.

Run this with a Python that has simgui's libraries. It needs `micromamba` and `uv`, and for Windows `makensis`.
"""

import argparse
import io
import lzma
import platform
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from payload import PROJECT, ROOT, WHEELS, gather
from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).resolve().parent
SYSTEMS = {
    "linux-64": "Linux x86_64",
    "linux-aarch64": "Linux aarch64",
    "osx-arm64": "Darwin arm64",
    "win-64": "Windows AMD64",
}
"""As each names itself."""
PIECE = 128 << 20  # bytes that one core compresses at a time


def icon(size=512):
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icon.svg")).render(painter)
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))


def write_script(home, system, installer, quick=False):
    """A shell script with the archive after its last line."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.add(home, ".", filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False))
    whole = packed.getbuffer()
    filters = [{"id": lzma.FILTER_X86}] * system.endswith("x86_64") + [
        {"id": lzma.FILTER_LZMA2, "preset": 0 if quick else 9}
    ]
    script = (HERE / "install.sh").read_text("utf-8").replace("@SYSTEM@", system)
    with ThreadPoolExecutor() as pool, installer.open("wb") as file:
        file.write(script.replace("@ARCHIVE@", str(script.count("\n") + 1)).encode())
        pieces = (whole[start : start + PIECE] for start in range(0, len(whole), PIECE))
        file.writelines(pool.map(partial(lzma.compress, filters=filters), pieces))
    installer.chmod(0o755)
    return installer


def write_package(script, installer):
    """For a double-click on a Mac: a package that runs the script, for this user alone."""
    with TemporaryDirectory() as name:
        scripts, part, plan = (Path(name, each) for each in ("scripts", "simgui.pkg", "plan.xml"))
        scripts.mkdir()
        shutil.copy(script, scripts / "install.sh")
        (scripts / "postinstall").write_text('#!/bin/sh\nexec sh "$(dirname "$0")/install.sh"\n')
        (scripts / "postinstall").chmod(0o755)
        plan.write_text(
            '<installer-gui-script minSpecVersion="2"><title>simgui</title>'
            '<options customize="never" hostArchitectures="arm64"/>'
            '<domains enable_currentUserHome="true" enable_localSystem="false" enable_anywhere="false"/>'
            '<choices-outline><line choice="simgui"/></choices-outline>'
            '<choice id="simgui"><pkg-ref id="simgui">simgui.pkg</pkg-ref></choice></installer-gui-script>'
        )
        naming = ["--identifier", "simgui", "--version", PROJECT["version"]]
        subprocess.run(["pkgbuild", "--quiet", "--nopayload", "--scripts", scripts, *naming, part], check=True)
        subprocess.run(
            ["productbuild", "--quiet", "--distribution", plan, "--package-path", name, installer], check=True
        )
    return installer


def write_program(home, installer, quick):
    icon().save(home / "simgui.ico")
    banner = Image.new("RGB", (328, 628), "white")  # twice the usual size, for sharp screens
    banner.paste(picture := icon(232), (48, 48), picture)
    banner.save(home.parent / "banner.bmp")
    given = {
        "PAYLOAD": home,
        "VERSION": PROJECT["version"],
        "INSTALLER": installer,
        "PACKER": "zlib" if quick else "lzma",
    }
    subprocess.run(["makensis", "-V2", *(f"-D{k}={v}" for k, v in given.items()), HERE / "windows.nsi"], check=True)
    return installer


def build(target, destination, quick):
    destination.mkdir(parents=True, exist_ok=True)
    stem = destination.resolve() / f"simgui-{PROJECT['version']}-{target}"
    with TemporaryDirectory() as scratch:
        gather(target, home := Path(scratch, "python"))
        for file in (HERE / "finish.py", ROOT / "scripts" / "start.py", ROOT / "LICENSE"):
            shutil.copy(file, home)
        if target == "win-64":
            return write_program(home, Path(f"{stem}.exe"), quick)
        if target == "osx-arm64":
            icon().save(home / "simgui.icns")
        script = write_script(home, SYSTEMS[target], Path(f"{stem}.sh"), quick)
    return write_package(script, Path(f"{stem}.pkg")) if target == "osx-arm64" else script


def main():
    ours = {system: name for name, system in SYSTEMS.items()}.get(f"{platform.system()} {platform.machine()}")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default="dist", help="where to write it (default: dist)")
    parser.add_argument("--platform", choices=WHEELS, default=ours, required=not ours, help="(default: this one)")
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial")
    options = parser.parse_args()
    if options.platform not in (ours, "win-64"):
        parser.error(f"an installer for {options.platform} must be built on that platform")
    tools = ["micromamba", "uv", *{"win-64": ["makensis"], "osx-arm64": ["pkgbuild"]}.get(options.platform, ["strip"])]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        parser.error(f"this needs {' and '.join(missing)} on the path")
    try:
        print(build(options.platform, options.folder, options.quick))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed; the lines above say why.")


if __name__ == "__main__":
    main()
