import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QInputDialog

from simgui import rules
from simgui.formats.sheets import sheet_text
from simgui.training_data.parts import TRAINED
from tests.gui.test_forms import form_of
from tests.gui.test_training_panel import LEFT, Pupil


def pasted(user, text):
    pupil = Pupil(user)
    user.choose("training-panel")
    user.qtbot.keyClick(pupil.feature.panel.source, Qt.Key.Key_End)
    page = pupil.page("Table")
    QApplication.clipboard().setText(text)
    user.qtbot.mouseClick(page.editor.buttons["paste"], LEFT)
    return pupil, page


def choose(user, editor, place, word):
    header, menu = editor.view.horizontalHeader(), editor.menu
    user.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(place) + 20, 10))
    action = next(each for each in menu.actions() if each.text() == word)
    user.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def test_the_window_asks_for_the_target_and_roles_change_by_mouse(user, window, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getItem", lambda *asked, **_: (asked[3][1], True))
    rows = "".join(f"{row},{'ab'[row % 2]},{row % 3},{row / 7:.2f}\n" for row in range(30))
    _, page = pasted(user, "Id,site,dose,size\n" + rows + "30,a,?,1\n")
    assert page.used.text() == "Predicts size from site, dose. Not used: Id. Left out 1 row with missing values."
    choose(user, page.editor, 2, "Category")
    assert window.sim.training.table.names == ("site: b", "dose: 0", "dose: 1", "dose: 2", "size")
    choose(user, page.editor, 2, "Ignored")
    assert window.sim.training.table.values.shape == (31, 2)
    user.press("undo")
    user.until(lambda: "Left out 1 row" in page.used.text())


def test_coin_flips_stay_at_chance_when_rows_are_edited(user, window):
    random = np.random.default_rng(0)
    names = [f"x{column}" for column in range(30)]
    pupil, page = pasted(user, sheet_text(names, random.normal(size=(300, 30)), random.choice(["a", "b"], 300)))
    pupil.do("build-network")
    pupil.do("train")
    page.editor.view.selectRow(0)
    user.qtbot.mouseClick(page.editor.buttons["remove-rows"], LEFT)
    pupil.type_cell(page.editor.view, 0, 0, "7")
    window.sim.seed = 9
    pupil.do("test-network")
    pupil.reads("held-out rows")
    assert len(window.sim.training.table.values) == 299 and window.sim.model[TRAINED].score.accuracy < 0.68


def test_a_stimulus_says_which_pasted_columns_it_leaves(user, window):
    table = form_of(window, window.sim.add_stimulus("u", rules.Table())).editors["role.values"]
    QApplication.clipboard().setText("date,tone\n2024-01-01,0.5\n2024-01-02,0.25\n")
    user.qtbot.mouseClick(table.buttons["paste"], LEFT)
    assert table.notes.isVisibleTo(table) and table.notes.text() == "Not used: date."
