"""An installer's last step: compile, and on Linux and macOS add the command, a menu entry and the file types.

With --check it only says whether this computer will do. With --remove it takes everything away again.
"""

import compileall
import os
import plistlib
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

TYPES = {"net": "network", "wld": "world"}


def compile_all():
    print("Compiling, so that simgui starts quickly. This takes about a minute.", flush=True)
    compileall.compile_dir(sys.prefix, quiet=2, workers=0)
    if subprocess.call([sys.executable, "-I", "-m", "simgui.precompiling"]):
        sys.exit("simgui does not run on this computer; the lines above say why.")


def launcher(home, *arguments):
    return f'#!/bin/sh\nexec {shlex.join([str(home / "bin" / "python"), "-I", *arguments])} "$@"\n'.encode()


def commands(home):
    return {
        home.parent / "simgui": launcher(home, "-m", "simgui"),
        home.parent / "uninstall-simgui": launcher(home, str(home / "finish.py"), "--remove"),
    }


def linux_files(home, data):
    # A desktop entry takes its escapes off twice: as a string, and then as an argument.
    escapes = {"\\": "\\\\\\\\", "%": "%%"} | {sign: f"\\\\{sign}" for sign in '"`$'}
    entry = {
        "Type": "Application",
        "Name": "simgui",
        "Comment": "A neural-network sandbox",
        "Exec": f'sh "{str(home.parent / "simgui").translate(str.maketrans(escapes))}" --desktop %F',
        "Icon": "simgui",
        "Categories": "Education;",
        "MimeType": "".join(f"application/x-simgui-{noun};" for noun in TYPES.values()),
    }
    types = "".join(
        f'<mime-type type="application/x-simgui-{noun}"><comment>simgui {noun}</comment>'
        f'<glob pattern="*.{suffix}" weight="60"/><icon name="simgui"/></mime-type>'
        for suffix, noun in TYPES.items()
    )
    texts = {
        "applications/simgui.desktop": "[Desktop Entry]\n" + "".join(f"{k}={v}\n" for k, v in entry.items()),
        "mime/packages/simgui.xml": (
            f'<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">{types}</mime-info>'
        ),
        "icons/hicolor/scalable/apps/simgui.svg": next(home.glob("lib/*/*/simgui/resources/icon.svg")).read_text(
            "utf-8"
        ),
    }
    return {data / name: text.encode() for name, text in texts.items()}


def macos_files(home, applications):
    facts = dict.fromkeys(("CFBundleName", "CFBundleExecutable", "CFBundleIconFile", "CFBundleIdentifier"), "simgui")
    facts |= {
        "CFBundlePackageType": "APPL",
        "LSArchitecturePriority": ["arm64"],  # or else a script counts as a program for Intel
        "CFBundleDocumentTypes": [
            {"CFBundleTypeName": f"simgui {noun}", "CFBundleTypeExtensions": [suffix], "CFBundleTypeRole": "Editor"}
            for suffix, noun in TYPES.items()
        ],
    }
    contents = applications / "simgui.app" / "Contents"
    return {
        contents / "Info.plist": plistlib.dumps(facts),
        contents / "MacOS" / "simgui": launcher(home, "-m", "simgui"),
        contents / "Resources" / "simgui.icns": (home / "simgui.icns").read_bytes(),
    }


def register(home, system, remove=False):
    """Write the files that make the Python in `home` a program of this user's desktop, or remove them and it."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    applications = Path.home() / "Applications"
    files = commands(home) | (macos_files(home, applications) if system == "darwin" else linux_files(home, data))
    for path, content in files.items():
        if remove:
            path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755 if content.startswith(b"#!") else 0o644)
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if system == "linux" and shutil.which(tool):
            subprocess.run([tool, data / folder], capture_output=True)
    if remove:
        if system == "darwin":
            shutil.rmtree(applications / "simgui.app", ignore_errors=True)
        shutil.rmtree(home)
        with suppress(OSError):  # the user keeps something else there
            home.parent.rmdir()


def main(arguments):
    home = Path(__file__).resolve().parent
    if "--check" in arguments:
        runpy.run_path(str(home / "start.py"))["require_builds"]()
    elif "--remove" in arguments:
        register(home, sys.platform, remove=True)
        print("simgui is removed.")
    else:
        compile_all()
        if sys.platform != "win32":  # there the installer itself does it
            register(home, sys.platform)
            print(f"simgui is now among your applications. Its command is {home.parent / 'simgui'}")


if __name__ == "__main__":
    main(sys.argv[1:])
