import datetime

import numpy as np
import openpyxl
import pytest

import simgui
from simgui.errors import FileError
from simgui.formats.sheets import parse_dataset, read_dataset, read_sheet, write_dataset

ROWS = [(round(0.37 * row % 1 + 0.013, 3), round(0.59 * row % 1 + 0.007, 3), "pqé"[row % 3]) for row in range(30)]


def table(header, line):
    return header + "".join(line.format(*row, n=number) + "\n" for number, row in enumerate(ROWS, 1))


def used(data):
    return [data.texts(place) for place in data.having("input")]


CLEAN = table("a,b,kind\n", "{},{},{}")


@pytest.mark.parametrize(
    "text",
    [
        table("", "{}\t{}\t{}").replace("\t", "\t\t", 3),
        table("", "  {}   {}\t{} "),
        table("", '{}   {}\t"{}"'),
        table("", "N{n}_X  {}  {}   {}"),
        table('"a" "b" "kind"\n', '"{n}" {} {} "{}"'),
        table("a\tb\tkind\n", "car{n}\t{}\t{}\t{}"),
        table(",0,1,2\n", "{n},{},{},{}"),
        table("0,1,2\n", "{},{},{}"),
        table("PassengerId,a,b,kind\n", "{n},{},{},{}"),
        table("when,a,b,kind\n", "2024-01-{n:02} 10:00,{},{},{}"),
        table("when;a;b;kind\n", "{n:02}.01.2024;{};{};{}"),
        table("who,a,b,kind,remark\n", '"Smith, {n}",{},{},{},'),
    ],
)
def test_ids_names_dates_and_padding_leave_the_same_inputs(text):
    assert used(parse_dataset(text)) == used(parse_dataset(CLEAN))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_encodings(encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode(encoding))
    assert read_dataset(tmp_path / "t.csv").columns[2].words == ("p", "q", "é")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("0.18;842;Zürich\r\n0.03;673;€\r\n0.48;92;x\r\n0.76;898;Zürich\r\n0.92;863;é\r\n", "utf-8"),
        ("0.01;317;é\r\n0.00;640;é\r\n0.16;609;“q”\r\n0.17;665;é\r\n0.59;21;x\r\n", "cp1252"),
    ],
)
def test_short_tables_that_are_unlike_prose_keep_their_letters(text, encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert read_dataset(tmp_path / "t.csv").columns == parse_dataset(text).columns


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["day", "a", "b", "kind", "wet"])
    for day, row in enumerate(ROWS, 1):
        book.active.append([datetime.date(2024, 1, day), *row, day > 9])
    book.create_sheet("notes")
    book.save(tmp_path / "t.xlsx")
    data = read_dataset(tmp_path / "t.xlsx")
    assert used(data) == [*used(parse_dataset(CLEAN)), ["FALSE"] * 9 + ["TRUE"] * 21]
    assert (data.columns[0].type, data.notes) == ("date", ("Read only the sheet 'Sheet'.",))
    assert read_sheet(tmp_path / "t.xlsx", gaps=True).values.tolist() == [list(row[:2]) for row in ROWS]
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "t.xlsx").read_bytes()[:900])
    with pytest.raises(FileError, match="not a sound"):
        read_dataset(tmp_path / "cut.xlsx")


@pytest.mark.parametrize("row", ["?,0.5,p", "0.5,,p", "NA,NA,p", ",,p", "0.5,0.5,NA", "0.5,0.5"])
@pytest.mark.parametrize("line", [1, 9, 31])
def test_a_row_with_a_missing_value_is_counted_wherever_it_stands(row, line):
    lines = CLEAN.splitlines()
    data = parse_dataset("\n".join([*lines[:line], row, *lines[line:]]))
    assert ([each.name for each in data.columns], len(data.values), data.left_out) == (["a", "b", "kind"], 31, 1)


def test_skipped_lines_are_told():
    assert "line 32" in parse_dataset(CLEAN + "Total,3,\n").notes[0]


@pytest.mark.parametrize("header", ["", "size,colour\n"])
def test_a_table_of_words_alone(header):
    data = parse_dataset(header + "big,red\nsmall,red\nbig,blue\n" * 5)
    assert (data.values.shape, data.columns[1].words) == ((15, 2), ("blue", "red"))


def test_a_dataset_reads_back(tmp_path):
    data = parse_dataset(CLEAN + "?,2,'=x\n")
    write_dataset(tmp_path / "t.csv", data)
    again = read_dataset(tmp_path / "t.csv")
    assert again.columns == data.columns and np.array_equal(again.values, data.values, equal_nan=True)


def test_the_gauge_leaves_out_a_gap_and_a_stimulus_refuses_it(tmp_path):
    (path := tmp_path / "t.csv").write_text(table("id,a,b\n", "{n},{},{}") + "31,,1\n")
    sim = simgui.Simulation()
    with pytest.warns(simgui.Caution, match="1 row with missing"):
        sim.gauge.open_patterns(path)
    assert sim.gauge.states.shape == (30, 2)
    with pytest.raises(FileError, match="line 32"):
        sim.add_stimulus("rows", path)


def test_the_gauge_does_not_project_serial_numbers(tmp_path):
    (path := tmp_path / "t.csv").write_text(table("", "10{n:02}25,{},{}"))
    sim = simgui.Simulation()
    with pytest.warns(simgui.Caution, match="Not used: column 1"):
        sim.gauge.open_patterns(path)
    assert sim.gauge.states.shape == (30, 2)


def test_a_stimulus_plays_true_and_false_and_tells_what_it_leaves(tmp_path):
    (path := tmp_path / "t.csv").write_text("tone,light,phase\n0.5,TRUE,cue\n0.25,false,rest\n")
    with pytest.warns(simgui.Caution, match="Not used: phase"):
        stimulus = simgui.Simulation().add_stimulus("rows", path)
    assert np.array_equal(stimulus.role.values, [[0.5, 1], [0.25, 0]])
    path.write_text("tone,light\n0.5,TRUE\n0.25,\n1,FALSE\n")
    with pytest.raises(FileError, match="row 2"):
        read_sheet(path)


def test_spellings_of_one_word():
    assert parse_dataset(CLEAN + "1,2,e\u0301\n").columns[2].words == ("p", "q", "é")
    assert parse_dataset(CLEAN + "1,2,P.\n").notes == ("In 'kind', 'P.' and 'p' count as different values.",)
