import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from simgui.errors import FileError
from simgui.formats import cells, sheets
from simgui.formats.cells import table_text
from simgui.formats.sheets import parse_sheet, read_sheet, sheet_text, write_sheet

VALUES = [[0.5, 1.5], [-2, 1234.25]]


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n0.5,1.5\n-2,1234.25\n",
        "\ufeffa,b\r\n0.5,1.5\r\n-2,1234.25",
        "a,b\r0.5,1.5\r-2,1234.25\r",
        "a;b\n0,5;1,5\n-2;1234,25\n",
        "a;b\n0.5;1.5\n-2;1234.25\n",
        "sep=;\na;b\n0,5;1,5\n−2;1.234,25\n",
        "a\tb\n0,5\t1,5\n-2\t1\xa0234,25\n",
        '"a","b"\n"0,5","1,5"\n"-2","1234,25"\n',
        'a, b\n50%, 15e-1\n-2, "1,234.25"\n',
        "# a b\n0.5   1.5\n-2 1234.25\n",
        "Results; 2024\n\na,b\n\n0.5,1.5\n,\n-2,1234.25\n\n",
        ",Results,,,\n,a,,b,\n,.5,,1.5,\n,-2,,1234.25,\n",
        "Exported,2024\na,b\n0.5,1.5\n# a remark, 3\na,b\n-2,1234.25\nSource: our lab\n",
        ",a,b\n0,0.5,1.5\n1,-2,1234.25\n",
        "```csv\na,b\n0.5,1.5\n-2,1234.25\n```\n",
    ],
)
def test_every_spelling_gives_the_same_table(text):
    sheet = parse_sheet(text)
    assert (sheet.names, sheet.values.tolist(), sheet.labels) == (["a", "b"], VALUES, None)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,5;1,5", [[0.5, 1.5]]),
        ("0,5\n1,5", [[0, 5], [1, 5]]),
        ("My points\n0.5,1\n2,3", [[0.5, 1], [2, 3]]),
        ("1\n2.5", [[1], [2.5]]),
        ("1,234;2,345", [[1.234, 2.345]]),
        ("1.234;0,5", [[1234, 0.5]]),
        ("1,234\t0.5", [[1234, 0.5]]),
    ],
)
def test_a_table_needs_no_header(text, values):
    sheet = parse_sheet(text)
    assert sheet.values.tolist() == values
    assert sheet.names[0] == "column 1"


@pytest.mark.parametrize("text", ["0.5,1.5,setosa\n-2,1234.25,iris 2", "kind;a;b\nsetosa;0,5;1,5\niris 2;-2;1234,25"])
def test_text_columns_become_labels(text):
    sheet = parse_sheet(text)
    assert (sheet.values.tolist(), sheet.labels) == (VALUES, ["setosa", "iris 2"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column of numbers"),
        ("a,b\n", "no column of numbers"),
        ("a,b\n1,2\n\n3,4o\n5,6", "line 4, column 2: '4o' is not a number"),
        ("1,2o\n3,4\n5,6", "line 1, column 2: '2o'"),
        ("a,b\n1,\n3,4\n5,6", "line 2, column 2: is empty"),
        ("a,b\nNA,NA\n3,4", "line 2, column 1: 'NA'"),
        ("1,2\n#N/A,4", "line 2, column 1: '#N/A'"),
        ("1,2\n3,nan", "line 2, column 2: 'nan'"),
        ("1,2\n3,1e999", "line 2, column 2: '1e999' is too large"),
        ("1,2.5 cm\n3,4.5 cm", "line 1, column 2: '2.5 cm'"),
        ("1,2\n3,4,5\n6,7", "line 2, column 3: holds '5'"),
        ("1,2\n" * 300 + "3,4,5", "line 301, column 3"),
        ("1,234\t2\n3\t4", "line 1, column 1: '1,234' could be 1.234 or 1234"),
        ("x\n0,5\n1,5", "line 2: '0,5' could be one number or two"),
        ("0,1,2\n0.5,1.5,2.5", "line 1: 0, 1, 2 could be headings or data"),
        ("400,500,600\n1,0,1\n0,1,1\n7,2,0", "line 1: 400, 500, 600 could be headings or data"),
        ("a,b\n1,2\n3,4\n5,9\n9,15", "line 5: looks like a row of totals"),
        ('1,2,"a\n3,4,b\n5,6,c', "line 1: a quote"),
        ("1\0,\0002", "not plain text"),
    ],
)
def test_a_bad_table_names_line_and_value(text, message):
    with pytest.raises(FileError, match=message):
        parse_sheet(text)


@pytest.mark.parametrize(
    "text",
    [
        "kind,a,b\ncat,0.5,1.5\ndog,-2,1234.25\nTotal,-1.5,1235.75\nAverage:,-0.75,617.9\n",
        ";a;b\n;0,5;1,5\n;-2;1234,25\n\nSUM;-1,5;1235,75\n",
        "a,b\n0.5,1.5\n-2,1234.25\nTotal,1235.75\n",
        "2019,2020\n0.5,1.5\n-2,1234.25\n",
        "country,2010,2020\nPeru,0.5,1.5\nChad,-2,1234.25\n",
        ",1,2\ncat,0.5,1.5\ndog,-2,1234.25\n",
    ],
)
def test_totals_and_numeric_headings_are_not_data(text):
    assert parse_sheet(text).values.tolist() == VALUES


@pytest.mark.parametrize(
    "text", ["0,0\n0,1\n1,0\n1,1", "1,2,3\n4,5,6\n7,8,9\n9,9,9", "1,2,poor\n9,9,good\n3,4,average\n8,7,good"]
)
def test_data_that_only_looks_like_them_stays(text):
    assert len(parse_sheet(text).values) == 4


def test_limits(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_NUMBERS", 5)
    monkeypatch.setattr(cells, "MAX_COLUMNS", 3)
    for text in ("1,2\n" * 3, "1,2,3,4"):
        with pytest.raises(FileError, match="limit"):
            parse_sheet(text)


def test_headings_and_labels_stay_text(tmp_path):
    names, labels = ["=1+1", "-x", "@a", "12", 'a,"b"', "#1", "'q"], ["=cmd()", "7"]
    write_sheet(tmp_path / "out.csv", names, np.ones((2, 7)), labels)
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[0].startswith("'=1+1,'-x,'@a,'12,")
    assert lines[1] == "1,1,1,1,1,1,1,'=cmd()"
    sheet = read_sheet(tmp_path / "out.csv")
    assert (sheet.names, sheet.labels) == (names, labels)


def test_an_error_names_the_file(tmp_path):
    (tmp_path / "bad.csv").write_text("1,2\n3,x\n")
    with pytest.raises(FileError, match=r"bad\.csv: line 2"):
        read_sheet(tmp_path / "bad.csv")


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 5), st.integers(1, 4)),
        elements=st.floats(allow_infinity=False, allow_nan=False),
    )
)
def test_numbers_read_back_exactly(values):
    names = [f"n {column}" for column in range(values.shape[1])]
    sheet = parse_sheet(sheet_text(names, values))
    assert np.array_equal(sheet.values, values)
    assert sheet.names == names


@given(st.text('01.,;\t\n "-e#a', max_size=30))
def test_any_text_gives_a_table_or_a_message(text):
    try:
        sheet = parse_sheet(text)
    except FileError as error:
        assert "\n" not in str(error)
    else:
        assert sheet.values.shape[1] == len(sheet.names)
        assert np.isfinite(sheet.values).all()


_PETS = "0.5,1.5,cat\n0.7,2.5,dog\n0.2,3.5,cat\n"


@pytest.mark.parametrize("row", ["low,high,cat", "<0.1,<0.2,fox", "lost,lost,fox"])
def test_a_faulty_first_row_does_not_pass_for_headings(row):
    with pytest.raises(FileError, match=r"line 2, column 1: .* is not a number"):
        parse_sheet(f"a,b,pet\n{row}\n{_PETS}")
    assert "line 1 as headings, though" in parse_sheet(f"{row}\n{_PETS}", gaps=True).notes[0]


def test_a_second_row_of_words_is_reported():
    assert "line 2 as headings, and not line 1" in parse_sheet(f"a,b,pet\ncm,kg,kind\n{_PETS}", gaps=True).notes[0]
    assert not parse_sheet(f"Our pets\na,b,pet\n{_PETS}", gaps=True).notes


def test_the_cells_of_a_workbook_are_never_split_again(tmp_path):
    book = openpyxl.Workbook()
    for row in (["size", "remark"], [1.5, "38 C, 26 um, 64 m"], [2.5, "7 8 9 10"], [3.5, "4 C, 5 um, 6 m"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    sheet = read_sheet(tmp_path / "a.xlsx", gaps=True)
    assert (sheet.values.tolist(), sheet.labels[0]) == ([[1.5], [2.5], [3.5]], "38 C, 26 um, 64 m")


NUMBERS, WORDS = [("x", "y"), (1, 2), (3, 4)], [("colour", "kind"), *[("red", "a"), ("blue", "b")] * 3]


@pytest.mark.parametrize(
    ("sheets", "wanted"),
    [
        ([[("Measured in the spring.",), ("Ask before use.",)] * 9, NUMBERS], 1),
        ([[("Author", "a student"), ("Version", 2)], [], NUMBERS], 2),
        ([[("Only one column follows.",)], [("x",), (1,), (2,)]], 1),
        ([NUMBERS, NUMBERS + NUMBERS[1:]], 0),
        ([WORDS, NUMBERS], 0),
        ([[("About the data",)], WORDS], 1),
    ],
)
def test_the_table_of_a_workbook_is_found_among_its_notes(sheets, wanted):
    book = openpyxl.Workbook(write_only=True)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"sheet {number}")
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    text, notes = table_text(saved.getvalue())
    assert notes == (f"Read only the sheet 'sheet {wanted}'.",) and len(text.splitlines()) == len(sheets[wanted])
