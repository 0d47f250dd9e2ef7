import pytest

import simgui


def test_both_eat_and_a_fearless_mouse_is_caught_about_twice_as_often():
    wary, fearless = simgui.load("predator-and-prey"), simgui.load("predator-and-prey")
    fearless.neurons[[label.startswith("Cat") for label in fearless.neurons.label]].delete()
    for sim in (wary, fearless):
        sim.run(10_000)
    assert wary["mouse"].eaten > wary["cat"].eaten > 20
    assert fearless["cat"].eaten / wary["cat"].eaten == pytest.approx(2.3, abs=0.6)


def test_the_cat_turns_towards_the_mouse_and_the_mouse_away_and_faster():
    sim = simgui.load("predator-and-prey")
    sim.world.objects.delete()
    sim["mouse"].set(x=200, y=200, heading=90)
    sim["cat"].set(x=270, y=200, heading=90)
    sim.step()
    assert sim["cat"].signal.left > 0 and sim["mouse"].signal.left > 0
    assert 0.6 < sim["mouse"].signal.forward < sim["cat"].signal.forward
