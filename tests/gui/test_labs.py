"""Formatted notes, and a lab that is written, done and marked by mouse."""

import csv

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication, QMenu

import simgui
from simgui import labs, rules
from simgui.formats import examples
from simgui.gui.labs.marks import MarksDialog
from simgui.gui.labs.pointers import Ring
from simgui.model.notes import FORMATTING

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def click(user, button):
    assert button.isVisible() and button.isEnabled()
    user.qtbot.mouseClick(button, LEFT)


def choose(user, button, *titles):
    """Click a button, and choose from the menu that it opens."""
    click(user, button)
    menu = QApplication.activePopupWidget()
    for title in titles[:-1]:
        menu = next(each for each in menu.findChildren(QMenu) if each.title() == title)
    next(each for each in menu.actions() if each.text().startswith(titles[-1])).trigger()
    QApplication.activePopupWidget().close()


def write(user, field, text):
    field.window().activateWindow()
    user.until(field.window().isActiveWindow)
    user.type(field, text)


def type_cell(user, view, row, column, text):
    user.qtbot.mouseClick(view.viewport(), LEFT, PLAIN, view.visualRect(view.model().index(row, column)).center())
    user.qtbot.keyClicks(view, text)
    user.qtbot.keyClick(view.indexWidget(view.currentIndex()), Qt.Key.Key_Return)
    QApplication.processEvents()


def findings(steps):
    return " ".join(each.text() for each in steps.findings if each.isVisible())


def picture(tmp_path):
    image = QImage(900, 90, QImage.Format.Format_RGB32)
    image.fill(QColor("#00ff00"))
    image.save(str(tmp_path / "green.png"))
    return tmp_path / "green.png"


def shows_green(widget):
    shot = widget.grab().toImage()
    return any(shot.pixelColor(shot.width() // 2, y).name() == "#00ff00" for y in range(shot.height()))


def test_a_lab_is_written_done_and_marked_by_mouse(user, window, tmp_path):
    feature = window.features["labs"]
    window.sim.preferences.set(new_rule=rules.Linear(), new_learning=None)
    a, b = user.place((120, 300), (120, 120))

    user.choose("write-lab")
    editor = feature.editor
    write(user, editor.general.form.editors["title"], "Doubling")
    write(user, editor.general.introduction, "Make $y = 2x$.")
    user.click(a)
    click(user, editor.general.lock)
    user.tick(editor.general.locks.editors["world"])

    click(user, editor.add)
    page = editor.step
    write(user, page.form.editors["title"], "Link")
    write(user, page.form.editors["text"], "Make **n2** twice n1.")
    write(user, page.form.editors["hint"], "Set the weight.")
    choose(user, page.pointer, "Selected: n1")
    choose(user, page.add, "Truth Table")
    click(user, page.checks[0].inputs)
    user.click(b)
    click(user, page.checks[0].outputs)
    editor.activateWindow()
    user.until(editor.isActiveWindow)
    type_cell(user, page.checks[0].form.editors["rows"].view, 1, 1, "2")
    choose(user, page.add, "Count")

    click(user, editor.add)
    write(user, page.form.editors["text"], "Which?")
    user.pick(page.form.editors["question"], "Choice")
    user.pick(page.right, "No")
    choose(user, page.pointer, "Run", "Step")
    click(user, editor.add)
    user.pick(page.form.editors["question"], "Number")
    write(user, page.form.editors["question.right"], "0,25")
    click(user, editor.add)
    user.pick(page.form.editors["question"], "Free text")
    user.will_name(tmp_path / "handout.net")
    click(user, editor.export)
    click(user, editor.close_button)
    user.come_back()
    user.will_name(tmp_path / "doubling.net")
    user.choose("save")

    user.will_name(tmp_path / "handout.net")
    user.choose("open")
    sim, steps = window.sim, feature.steps
    assert not window.registry["write-lab"].isEnabled()
    user.type(steps.name, "Ada")
    click(user, steps.go_on)
    click(user, steps.check)
    assert "✗" in findings(steps) and "n2 is 0 but should be 2" in findings(steps)
    click(user, steps.give_hint)
    assert steps.hint.isVisible() and "Set the weight." in steps.hint.toPlainText()
    click(user, steps.show_me)
    assert window.session.selection == [sim["n1"]]
    window.canvas.setFocus()
    user.keys("Del")
    assert "n1" in sim
    user.click(user.link(sim["n1"], sim["n2"]))
    user.type(window.inspector.form_now("links").editors["weight"], "2")
    click(user, steps.check)
    assert findings(steps).count("✓") == 2 and steps.pages.currentText() == "✓ 1. Link"
    click(user, steps.next)
    click(user, steps.show_me)
    assert window.findChild(Ring).target.defaultAction() is window.registry["step"]
    user.qtbot.mouseClick(steps.options[1].text, LEFT)
    click(user, steps.next)
    user.type(steps.number, "0.3")
    click(user, steps.next)
    user.type(steps.written, "Because it is linear.")
    (tmp_path / "class").mkdir()
    user.will_name(tmp_path / "class" / "mine.net")
    user.choose("save-as")

    user.will_name(tmp_path / "doubling.net")
    user.choose("open")
    user.will_name(tmp_path / "class")
    user.choose("mark-folder")
    dialog = user.dialog(MarksDialog)
    user.will_name(tmp_path / "marks.csv")
    click(user, dialog.save)
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as stream:
        (row,) = csv.reader(list(stream)[1:])
    assert row[:9] == ["Ada", "2", "3", "1", "1", "0", "No", "0.3", "Because it is linear."]
    for press in (user.qtbot.mouseClick, user.qtbot.mouseDClick):
        press(dialog.table.viewport(), LEFT, PLAIN, QPoint(10, 10))
    (other,) = (each for each in window.siblings() if each is not window)
    assert other.sim["n1->n2"].weight == 2 and other.sim.files.path is None
    other.close()
    other.deleteLater()


def test_the_first_lab_can_be_done_as_its_steps_say(user, window):
    window.session.open(sim := simgui.load("lab-first-network"))
    user.link(sim["nose"], sim["middle"])
    user.click(user.link(sim["middle"], sim["legs"]))
    user.type(window.inspector.form_now("links").editors["weight"], "2")
    for name, key in (("nose", "I"), ("legs", "O")):
        user.click(sim[name])
        user.keys(key)
    assert [labs.check(sim, step).marks for step in (1, 3, 4)] == [1, 1, 2]


def test_steps_stay_readable_while_something_is_selected(user, window):
    window.resize(1024, 730)
    window.session.open(sim := simgui.load("lab-spiking"))
    steps = window.features["labs"].steps
    steps.turn_to(4)
    idle = window.docks["inspector"].height()
    window.session.select(sim["neuron"])
    user.until(lambda: window.docks["inspector"].height() > idle)
    for part in (steps.text, steps.check):
        assert part.visibleRegion().boundingRect() == part.rect()
    window.session.open(simgui.load("first-steps"))
    assert window.panels["notes"].editor.isVisible() and not steps.isVisible()


@pytest.mark.parametrize("name", [name for name in examples.networks() if name.startswith("lab-")])
def test_every_pointer_of_a_bundled_lab_finds_its_target(user, window, name):
    window.session.open(sim := simgui.load(name))
    steps, errors = window.features["labs"].steps, []
    window.session.said.connect(lambda text, error: errors.extend([text] * error))
    for number, step in enumerate(labs.lab_of(sim).steps, 1):
        steps.turn_to(number)
        assert "<code>" not in steps.text.toHtml() and "$" not in steps.text.toPlainText() + steps.hint.toPlainText()
        if step.points_at:
            click(user, steps.show_me)
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            assert f"control:{menu.activeAction().objectName()}" == step.points_at
            menu.close()
    assert not errors


def test_editing_a_lab_can_be_undone_and_frees_the_locks_meanwhile(user, window):
    window.session.open(sim := simgui.load("lab-logic-gates"))
    before = labs.lab_of(sim)
    user.choose("write-lab")
    editor = window.features["labs"].editor
    sim["a"].clamped = False
    editor.turn_to(4)
    click(user, editor.step.checks[0].remove)
    click(user, editor.tools["arrow-up"])
    assert [type(each) for each in labs.lab_of(sim).steps[2].checks] == [labs.Count]
    click(user, editor.tools["trash-can-outline"])
    while sim.undo():
        pass
    assert labs.lab_of(sim) == before
    window.session.open(simgui.Simulation())
    assert window.features["labs"].editor is None


def test_a_solution_is_not_exported_unasked(user, window, tmp_path):
    window.session.open(sim := simgui.load("lab-logic-gates"))
    sim.connect(["a", "b"], "or", 1)
    user.will_name(tmp_path / "handout.net")
    asked = user.will_answer("Cancel")
    user.choose("export-lab")
    assert "step 1 without doing anything" in asked[0] and not (tmp_path / "handout.net").exists()


def test_notes_are_formatted_on_request_and_keep_their_pictures(user, window, tmp_path):
    notes = window.panels["notes"]
    user.qtbot.keyClicks(notes.editor, "A **bold** $x^2$")
    assert not notes.formatted.isVisible()
    user.choose("format-notes")
    assert notes.formatted.isVisible() and notes.formatted.toPlainText().strip() == "A bold \ufffc"
    user.will_name(picture(tmp_path))
    user.choose("insert-picture")
    window.sim.save(tmp_path / "noted.net")
    user.press("undo")
    assert not shows_green(notes.formatted) and not window.sim.model[FORMATTING].pictures
    window.session.open(simgui.load(tmp_path / "noted.net"))
    assert shows_green(notes.formatted) and not notes.formatted.horizontalScrollBar().maximum()
    click(user, notes.edit)
    assert notes.editor.toPlainText() == "A **bold** $x^2$\n\n![picture](picture-1)"


def test_formatted_notes_load_no_file(window, tmp_path):
    path = picture(tmp_path)
    window.sim.markdown = f'![a]({path}) ![b]({path.as_uri()}) <img src="{path}"> ![c](data:image/png;base64,AAAA)'
    shown = window.panels["notes"].formatted
    assert not shows_green(shown) and "\ufffc" not in shown.toPlainText() and "<img src=" in shown.toPlainText()
