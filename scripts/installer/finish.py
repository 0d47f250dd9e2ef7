"""The installer's last step: unpack the libraries, compile, and add a menu entry and file types for this user.

With --remove it takes the menu entry and the file types away again.
"""

import compileall
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from contextlib import suppress
from pathlib import Path

PREFIX, LIBRARIES = Path(sys.prefix), Path(sysconfig.get_path("purelib"))
ICON = LIBRARIES / "simgui" / "resources" / "icon.svg"
TYPES = {"net": "network", "wld": "world"}
LAUNCHER = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -I -m simgui "$@"\n'


def unpack():
    with tarfile.open(archive := PREFIX / "libraries.tar.xz") as libraries:
        libraries.extractall(LIBRARIES)
    archive.unlink()
    for library in PREFIX.glob("lib/libxcb-*.so.?") if sys.platform == "linux" else ():
        if library.name.split(".")[0].removeprefix("libxcb-") in (
            "cursor",
            "icccm",
            "keysyms",
            "image",
            "render-util",
            "util",
        ):
            (LIBRARIES / "PySide6" / "Qt" / "lib" / library.name).symlink_to(library)
    compileall.compile_dir(LIBRARIES, quiet=2, workers=0)
    subprocess.run([sys.executable, "-I", "-m", "simgui.precompiling"], check=True)


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    path.chmod(mode)


def draw_icon(path):
    """In the format that the suffix names."""
    from PIL import Image
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(256, 256, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    Image.frombytes("RGBA", (256, 256), bytes(image.constBits())).save(path)


def on_linux(remove):
    data, program = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"), PREFIX / "bin" / "simgui"
    types = "".join(
        f'<mime-type type="application/x-simgui-{noun}"><comment>simgui {noun}</comment>'
        f'<glob pattern="*.{suffix}" weight="60"/><icon name="simgui"/></mime-type>'
        for suffix, noun in TYPES.items()
    )
    entry = {
        "Type": "Application",
        "Name": "simgui",
        "Comment": "A neural-network sandbox",
        "Exec": f'"{program}" %F',
        "Icon": "simgui",
        "Categories": "Education;",
        "MimeType": "".join(f"application/x-simgui-{noun};" for noun in TYPES.values()),
    }
    files = {
        data / "applications/simgui.desktop": "[Desktop Entry]\n" + "".join(f"{k}={v}\n" for k, v in entry.items()),
        data
        / "mime/packages/simgui.xml": f'<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">{types}</mime-info>',
        data / "icons/hicolor/scalable/apps/simgui.svg": ICON.read_text("utf-8"),
    }
    write(program, LAUNCHER, 0o755)
    for path, text in files.items():
        path.unlink(missing_ok=True) if remove else write(path, text)
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool):
            subprocess.run([tool, data / folder], capture_output=True)


def on_macos(remove):
    bundle = Path.home() / "Applications" / "simgui.app"
    if remove:
        return shutil.rmtree(bundle, ignore_errors=True)
    write(bundle / "Contents/MacOS/simgui", LAUNCHER, 0o755)
    (bundle / "Contents/Resources").mkdir(exist_ok=True)
    draw_icon(bundle / "Contents/Resources/simgui.icns")
    kinds = [
        {"CFBundleTypeName": f"simgui {noun}", "CFBundleTypeExtensions": [suffix], "CFBundleTypeRole": "Editor"}
        for suffix, noun in TYPES.items()
    ]
    facts = dict.fromkeys(("CFBundleName", "CFBundleExecutable", "CFBundleIconFile", "CFBundleIdentifier"), "simgui")
    return (bundle / "Contents/Info.plist").write_bytes(plistlib.dumps(facts | {"CFBundleDocumentTypes": kinds}))


def on_windows(remove):
    import winreg

    program, icon = PREFIX / "pythonw.exe", PREFIX / "simgui.ico"
    link = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/simgui.lnk")
    keys = {
        r"simgui.file\shell\open\command": f'"{program}" -I -m simgui "%1"',
        r"simgui.file\DefaultIcon": str(icon),
        **{f".{suffix}": "simgui.file" for suffix in TYPES},
    }
    for key, value in keys.items():
        if not remove:
            winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}", winreg.REG_SZ, value)
            continue
        with suppress(OSError):
            if winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}") == value:
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}")
    if remove:
        return link.unlink(missing_ok=True)
    draw_icon(icon)
    script = (
        "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); $link.TargetPath = $env:PROGRAM;"
        "$link.Arguments = '-I -m simgui'; $link.IconLocation = $env:ICON; $link.Save()"
    )
    given = {"LINK": str(link), "PROGRAM": str(program), "ICON": str(icon)}
    return subprocess.run(["powershell", "-NoProfile", "-Command", script], env=os.environ | given, check=True)


if __name__ == "__main__":
    removing = "--remove" in sys.argv
    if not removing:
        unpack()
    {"win32": on_windows, "darwin": on_macos}.get(sys.platform, on_linux)(removing)
