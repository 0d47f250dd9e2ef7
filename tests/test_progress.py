import pytest

from simgui import progress


@pytest.mark.parametrize("count", [0, 1, 2, 1000, 10**12])
def test_pieces_add_up_and_are_one_when_nobody_listens(count):
    shares = []
    with progress.followed(shares.append):
        pieces = list(progress.pieces(count))
    assert sum(pieces) == count and len(shares) == len(pieces) - 1 and all(0 < share < 1 for share in shares)
    assert list(progress.pieces(count)) == [count]


def test_parts_nest():
    shares = []
    with progress.followed(shares.append), progress.part(0.5, 1), progress.part(0.5, 1):
        list(progress.through("ab"))
        progress.report()
    assert shares == [0.5, 0.75, 0.75, 0.875, None]
