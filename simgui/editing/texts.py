"""Handles on the notes written on the canvas."""

from simgui.editing.handles import Rows, Single


class Texts(Rows):
    table_name = "texts"


class Text(Single, Texts):
    pass
