import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea, QToolButton

from simgui import rules
from simgui.gui.forms import FormDialog


def editors(window, table="neurons"):
    return window.inspector.form_now(table).editors


def test_one_click_shows_exact_numbers_and_makes_room_for_them(user, window):
    a, b = user.place((100, 100), (300, 100))
    link = user.link(a, b)
    a.activation = 0.123456789
    user.click(a)
    assert editors(window)["activation"].text() == "0.123456789"
    user.until(lambda: window.docks["inspector"].height() >= window.docks["notes"].height() - 1)
    user.click(link)
    user.type(editors(window, "links")["weight"], "-0.002")
    assert link.weight == -0.002
    user.click((500, 500))
    user.until(lambda: window.docks["inspector"].height() < window.docks["notes"].height())


def test_editing_many_changes_only_the_edited_field(user, window):
    a, b = user.place((100, 100), (300, 100))
    a.rule = rules.Threshold(decay=0.7)
    user.keys("Ctrl+A")
    assert editors(window)["rule.decay"].placeholderText() == "mixed"
    user.type(editors(window)["rule.bias"], "0.25")
    assert [(each.rule.bias, each.rule.decay) for each in (a, b)] == [(0.25, 0.7), (0.25, 0.2)]
    user.pick(editors(window)["rule"], "Sigmoid")
    assert set(window.sim.neurons.rule) == {rules.Sigmoid(bias=0.25)}


@pytest.mark.parametrize("language", ["de_DE", "en_US"])
@pytest.mark.parametrize("typed", ["0.5", "0,5"])
def test_a_half_is_a_half_in_any_language(user, window, language, typed):
    window.setLocale(QLocale(language))
    (a,) = user.place((100, 100))
    user.type(editors(window)["activation"], typed)
    assert a.activation == 0.5


def test_an_untouched_form_changes_nothing(user, window):
    window.setLocale(QLocale("nl_NL"))
    for id_ in ("network-preferences", "world-preferences", "run-settings"):
        user.choose(id_)
        user.finish(user.dialog(FormDialog))
    assert not window.sim.files.modified


@pytest.mark.parametrize(("typed", "reason"), [("2", "1"), ("much", "a number"), ("nan", "")])
def test_a_refused_value_is_explained_beside_its_field(user, window, typed, reason):
    (a,) = user.place((100, 100))
    user.type(editors(window)["rule.decay"], typed)
    error = window.inspector.forms["neurons"].error
    assert error.isVisible() and reason in error.text() and a.rule == rules.Threshold()


def test_half_typed_text_goes_to_the_neuron_it_was_typed_for(qtbot, user, window):
    a, b = user.place((100, 100), (300, 100))
    user.keys("F2")
    qtbot.keyClicks(editors(window)["label"], "second")
    user.click(a)
    assert (a.label, b.label) == ("", "second")


def test_preferences_set_the_defaults_for_what_is_new(user, window):
    user.press("network-preferences")
    dialog = user.dialog(FormDialog)
    user.pick(dialog.form.editors["new_rule"], "Linear")
    user.pick(dialog.form.editors["new_learning"], "None")
    user.type(dialog.form.editors["new_weight"], "-1")
    user.tick(dialog.form.editors["learning"])
    user.finish(dialog)
    link = user.link(*user.place((100, 100), (300, 100)))
    assert (link.source.rule, link.weight, link.learning) == (rules.Linear(), -1, None)
    assert not window.sim.preferences.learning


def test_choosing_a_suggestion_applies_it(user, window):
    window.session.select(creature := window.sim.world.creature)
    look = window.inspector.form_now("creatures").editors["look"]
    look.actions()[0].trigger()
    popup = look.completer().popup()
    cat = popup.visualRect(popup.model().index(1, 0)).center()
    user.qtbot.mouseClick(popup.viewport(), Qt.MouseButton.LeftButton, pos=cat)
    assert creature.look == look.text() == "cat"


def test_another_rule_keeps_what_was_typed_where_it_means_the_same(user, window):
    neuron = window.sim.add_neuron(rule=rules.Linear(bias=0.7, slope=3, lower=2))
    window.session.select(neuron)
    user.pick(window.inspector.form_now("neurons").editors["rule"], "Threshold")
    assert neuron.rule == rules.Threshold(bias=0.7)  # a lower bound of 2 would lie above its upper one


def test_neurons_come_before_their_links(user, window):
    link = window.sim.connect(*window.sim.add_neurons(2))
    window.session.select(link)
    window.session.select(link, window.sim.neurons)
    user.until(lambda: window.inspector.forms["neurons"].y() < window.inspector.forms["links"].y())


def test_long_titles_push_no_field_out_of_the_narrowest_inspector(user, window):
    window.session.select(window.sim.add_population("cells", 5, rules.LIF()))
    form = window.inspector.form_now("groups")
    QTest.mouseClick(form.findChild(QToolButton, "more"), Qt.MouseButton.LeftButton)
    window.resizeDocks([window.docks["inspector"]], [1], Qt.Orientation.Horizontal)
    user.until(lambda: window.inspector.width() == window.inspector.minimumWidth())
    scroll = window.inspector.findChild(QScrollArea)
    assert "rule.reference_rate" in form.editors
    user.until(scroll.verticalScrollBar().isVisible)
    assert scroll.widget().minimumSizeHint().width() <= scroll.viewport().width()


def test_undo_in_a_field_takes_back_first_the_typing_and_then_the_edit(user, window):
    window.session.select(neuron := window.sim.add_neuron(rule=rules.Linear(bias=0.5)))
    field = window.inspector.form_now("neurons").editors["rule.bias"]
    field.setFocus()
    field.selectAll()
    user.qtbot.keyClicks(field, "2")
    user.keys("Return", "End", "7")
    user.keys("Ctrl+Z")
    assert (field.text(), neuron.rule.bias) == ("2", 2)
    user.keys("Ctrl+Z")
    assert (field.text(), neuron.rule.bias) == ("0.5", 0.5)
    user.keys("Ctrl+Shift+Z")
    assert (field.text(), neuron.rule.bias) == ("2", 2)


def test_the_keys_go_to_the_canvas_when_the_field_that_had_them_goes(user, window):
    window.session.select(window.sim.add_neuron())
    window.inspector.form_now("neurons").editors["label"].setFocus()
    window.session.select()
    assert window.canvas.hasFocus()
