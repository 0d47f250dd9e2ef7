"""What can be measured of a run. Features declare measures of their own."""

from simgui.measures.base import Measure, offered, parse, shortened, title_of

__all__ = ["Measure", "offered", "parse", "shortened", "title_of"]
