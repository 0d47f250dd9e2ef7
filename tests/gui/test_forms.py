import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from simgui import rules
from simgui.gui.forms import Draft, FormDialog
from simgui.model.network import NOBODY
from simgui.spec import Spec, param

LEFT = Qt.MouseButton.LeftButton


def form_of(window, thing):
    window.session.select(thing)
    return window.inspector.form_now(thing.table_name)


def test_a_group_hides_what_is_unused_and_keeps_to_its_noun(user, window):
    stimulus = window.sim.add_stimulus("u", 1)
    form = form_of(window, stimulus)
    assert not {"size", "rule"} & form.editors.keys() and form.editors["role"].findText("Population") < 0
    user.pick(form.editors["role"], "Sine")
    assert stimulus.role == rules.Sine()
    cells = window.sim.add_population("cells", 10)
    user.type(form_of(window, cells).editors["size"], "30")
    assert len(cells) == 30 and "name" in form.editors


def test_a_preset_fills_in_the_numbers(user, window):
    a = window.sim.add_neuron(rule=rules.Izhikevich())
    form, name = form_of(window, a), list(rules.Izhikevich.presets)[1]
    user.pick(form.editors["rule.preset"], name.capitalize())
    assert a.rule == rules.Izhikevich.preset(name)
    user.type(form.editors["rule.a"], "0.0123")
    assert form.editors["rule.preset"].currentIndex() == -1


def test_a_caution_stands_beside_its_field(user, window):
    form = form_of(window, window.sim.add_neuron(rule=rules.PoissonEncoder()))
    assert not form.cautions["rule.f_max"].isVisible()
    user.type(form.editors["rule.f_max"], "5000")
    assert form.cautions["rule.f_max"].isVisible() and "0.0002" in form.cautions["rule.f_max"].text()


def test_a_formula_is_checked_as_it_is_typed(qtbot, window):
    stimulus = window.sim.add_stimulus("u", "t")
    form = form_of(window, stimulus)
    qtbot.keyClick(field := form.editors["role.formula"], Qt.Key.Key_End)
    qtbot.keyClicks(field, "*(2")
    assert form.error.isVisible()
    qtbot.keyClicks(field, ")")
    assert not form.error.isVisible() and stimulus.formula == "t"
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert stimulus.formula == "t*(2)"


def test_a_table_is_typed_pasted_and_opened(qtbot, user, window, tmp_path):
    stimulus = window.sim.add_stimulus("u", rules.Table())
    form = form_of(window, stimulus)
    table = form.editors["role.values"]
    view = table.view
    user.until(lambda: view.width() > 150)
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(2, 0)).center())
    view.setFocus()
    user.keys("0", ",", "5", "Return")
    user.until(lambda: stimulus.values == ((0,), (1,), (0.5,)))
    user.until(lambda: view.currentIndex().row() == 3)  # Enter moves down, to the new blank row
    user.keys("Up")
    QApplication.clipboard().setText("7\t8\n")
    user.keys("Ctrl+V")
    assert stimulus.values == ((0, 0), (1, 0), (7, 8)) and len(stimulus) == 2
    user.keys("Del")
    assert stimulus.values == ((0, 0), (1, 0))
    user.will_name(path := tmp_path / "rows.csv")
    for text in ("a;b;c\n1,5;2;3\n", "only words"):
        path.write_text(text)
        qtbot.mouseClick(table.buttons["open"], LEFT)
        assert stimulus.values == ((1.5, 2, 3),)
    assert form.error.isVisible() and "no column of numbers" in form.error.text()


class Aim(Spec):
    group: int = param(NOBODY, "Which group.", refers="groups")
    most: float | None = param(2.0, "A limit, if any.")


@pytest.mark.parametrize(
    ("name", "typed", "expected"), [("b", " ", Aim(group=1, most=None)), ("None", "3", Aim(most=3))]
)
def test_names_are_chosen_and_numbers_may_be_left_out(user, window, name, typed, expected):
    for each in "ab":
        window.sim.add_stimulus(each)
    dialog = FormDialog(window, window.session, "Aim", draft := Draft(Aim(group=0)))
    dialog.open()
    user.pick(dialog.form.editors["group"], name)
    user.type(dialog.form.editors["most"], typed)
    user.finish(dialog)
    assert draft.spec == expected


def test_the_inspector_has_a_button_for_each_offered_action(qtbot, window):
    group = window.sim.group(window.sim.add_neurons(4, rules.Binary()), role=rules.Hopfield())
    form_of(window, group)
    buttons = {id_: button for id_, button in window.inspector.buttons.items() if button.isVisible()}
    assert buttons and buttons.keys() == set(window.registry.offered())
    pressed, (id_, button) = [], next(iter(buttons.items()))
    window.registry[id_].triggered.connect(lambda: pressed.append(id_))
    qtbot.mouseClick(button, LEFT)
    assert pressed == [id_]


def test_a_long_solve_is_waited_for_beside_its_field(user, window):
    ensemble = window.sim.add_ensemble("e", 50)
    window.sim.connect(ensemble, window.sim.add_ensemble("f", 50))
    form = form_of(window, ensemble)
    user.type(form.editors["size"], "1500")
    assert (len(ensemble), form.cautions["size"].text()) == (50, "Solving…")
    user.until(lambda: len(ensemble) == 1500)
    assert not form.cautions["size"].isVisible()
