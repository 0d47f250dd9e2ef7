"""`simgui examples`"""

import textwrap
from argparse import Namespace

from simgui.formats import examples

_SUMMARY_WIDTH = 80


def execute(options: Namespace) -> None:
    rows = [(name, topic.lower()) for topic, names in examples.by_topic().items() for name in names]
    name_width, topic_width = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, topic in rows:
        summary = textwrap.shorten(examples.summary(name).rstrip("."), _SUMMARY_WIDTH, placeholder="...")
        print(f"{name:{name_width}}  {topic:{topic_width}}  {summary}")
