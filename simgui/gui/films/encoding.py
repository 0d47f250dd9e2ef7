"""Frames as GIF, WebP or MP4."""

import io
import itertools
import math
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PySide6.QtGui import QImage

from simgui.errors import FileError
from simgui.gui.drawing import theme
from simgui.gui.films.recorder import Frame, Recorder
from simgui.gui.shell.waiting import off_thread


def has_ffmpeg() -> bool:
    return shutil.which("ffmpeg") is not None


def as_pillow(image: QImage) -> Image.Image:
    pixels = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return Image.frombytes("RGB", (pixels.width(), pixels.height()), bytes(pixels.constBits()), "raw", "RGBX")


def gif(recorder: Recorder) -> bytes:
    quantised = (
        each.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE) for each in _sheets(recorder)
    )
    return _animation(list(quantised), "GIF", recorder.film.frame_rate)


def webp(recorder: Recorder) -> bytes:
    return _animation(list(_sheets(recorder)), "WEBP", recorder.film.frame_rate, quality=85)


def mp4(recorder: Recorder) -> bytes:
    if not has_ffmpeg():
        raise FileError("an MP4 needs the program ffmpeg; install it, or write a .webp or .gif")
    sheets = _sheets(recorder)
    first = next(sheets)
    given = f"-f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -r {recorder.film.frame_rate} -i -"
    wanted = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -movflags +faststart"
    with TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        command = [
            "ffmpeg",
            "-loglevel",
            "error",
            *given.split(),
            *wanted.split(),
            str(film := Path(folder, "film.mp4")),
        ]
        with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as ffmpeg:
            assert ffmpeg.stdin
            ffmpeg.stdin.writelines(each.tobytes() for each in itertools.chain([first], sheets))
        if ffmpeg.returncode:
            log.seek(0)
            raise FileError(f"ffmpeg failed: {log.read(500).strip()}")
        return film.read_bytes()


def _sheets(recorder: Recorder) -> Iterator[Image.Image]:
    return map(_sheet, recorder.frames())


def _sheet(frame: Frame) -> Image.Image:
    """Its pictures side by side, in as square a grid as there is, with a line between them."""
    count, width, height = len(frame.pictures), frame.pictures[0].width() + 1, frame.pictures[0].height() + 1
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    sheet = Image.new("RGB", (columns * width - 1, -(-count // columns) * height - 1), theme.colours().line.name())
    for place, picture in enumerate(frame.pictures):
        sheet.paste(as_pillow(picture), (place % columns * width, place // columns * height))
    return sheet


def _animation(pictures: list[Image.Image], kind: str, frame_rate: int, **options: int) -> bytes:
    buffer, (first, *others) = io.BytesIO(), pictures
    off_thread(
        lambda: first.save(
            buffer, kind, save_all=True, append_images=others, duration=1000 / frame_rate, loop=0, **options
        )
    )
    return buffer.getvalue()
