"""Words that the window and the command line share."""


def counted(count: int, noun: str) -> str:
    plural = "stimuli" if noun == "stimulus" else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
