import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

import simgui
from simgui.gauge import Projector, projecting
from simgui.gauge.dots import Gauge, Layout


def stress_of(points, places):
    wanted, shown = pdist(points), pdist(places)
    return np.sum((wanted - shown) ** 2 / wanted) / wanted.sum()


def cloud(count, dimensions=5, seed=0):
    return np.random.default_rng(seed).normal(size=(count, dimensions)) / np.arange(1, dimensions + 1)


def laid_out(points, layout=None, **settings):
    return Projector().finish(points, layout or Layout(), Gauge(**settings))


def test_the_stress_is_sammons_and_scipy_cannot_lower_it():
    points = cloud(25)
    result = simgui.sammon(points)
    assert result.stress == pytest.approx(stress_of(points, result.coordinates), rel=1e-4)
    polished = minimize(lambda flat: stress_of(points, flat.reshape(-1, 2)), result.coordinates.ravel())
    assert polished.fun > result.stress * 0.999


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_a_tilted_plane_keeps_its_distances(scale):
    flat = cloud(40, 2)
    points = flat @ np.linalg.qr(cloud(6, 2))[0].T + 100
    assert pdist(simgui.sammon(points * scale).coordinates / scale) == pytest.approx(pdist(flat), abs=1e-4)


@pytest.mark.parametrize(
    "points", [[], [[1, 2]], [[1], [3]], [[1, 1]] * 3, [[0, 0, 0], [1e-14, 0, 0], [1, 1, 1]], np.eye(7), [[], []]]
)
def test_awkward_points_stay_finite(points):
    result = simgui.sammon(points)
    assert result.coordinates.shape == (len(points), 2)
    assert np.isfinite(result.coordinates).all()
    assert 0 <= result.stress < 0.1


def test_duplicates_share_a_place_and_count_once():
    points = cloud(20)
    once, twice = simgui.sammon(points), simgui.sammon(np.concatenate((points, points[:7])))
    assert np.array_equal(twice.coordinates[20:], twice.coordinates[:7])
    assert twice.stress == once.stress


@pytest.mark.parametrize(
    ("points", "message"),
    [([[1, 2], [3]], "same length"), ([[1, 2], [3, np.nan]], "row 2, column 2"), ([1, 2], "a row for each")],
)
def test_bad_points_are_explained(points, message):
    with pytest.raises(simgui.SimguiError, match=message):
        simgui.sammon(points)


def test_past_the_limit_triangulation_takes_over(monkeypatch):
    points = cloud(500)
    best = simgui.sammon(points).stress
    monkeypatch.setattr(projecting, "SAMMON_LIMIT", 120)
    assert stress_of(points, simgui.sammon(points).coordinates) < 1.25 * best
    before = laid_out(points[:200])
    assert np.array_equal(laid_out(points, before).coordinates[:200], before.coordinates)


def test_each_move_lowers_the_stress():
    points, projector, layouts = cloud(60), Projector(), [Layout()]
    for _ in range(8):
        layouts.append(projector.advance(points, layouts[-1], Gauge(), moves=1))
    assert [layout.iteration for layout in layouts] == list(range(9))
    assert np.all(np.diff([layout.stress for layout in layouts[1:]]) < 0)


def test_minimum_error_and_maximum_iterations_stop_it():
    points = cloud(60)
    best = laid_out(points)
    assert laid_out(points, max_iterations=3).iteration == 3
    assert best.stress < laid_out(points, min_error=best.stress * 1.2).stress <= best.stress * 1.2


@pytest.mark.parametrize("method", ["sammon", "pca"])
def test_growing_never_flips_the_dots(method):
    points = cloud(90)
    layout = laid_out(points[:40], method=method)
    for count in range(41, 91):
        before, layout = layout.coordinates, laid_out(points[:count], layout, method=method)
        assert np.median(np.hypot(*(layout.coordinates[:-1] - before).T)) < 0.2


def test_dots_that_start_on_a_line_leave_it():
    points, layout = np.array([[0, 0, 0], [1, 0, 0], [2, 0, 0], [1, 1, 0], [1, 2, 0.0]]), None
    for count in range(1, 6):
        layout = laid_out(points[:count], layout)
    assert layout.stress < 1e-6


def test_triangulation_puts_a_state_between_its_neighbours_and_moves_no_other():
    points = cloud(50, 2) @ np.linalg.qr(cloud(4, 2))[0].T
    before = laid_out(points)
    after = laid_out(np.vstack((points, points[:2].mean(axis=0))), before, method="triangulation")
    assert np.array_equal(after.coordinates[:50], before.coordinates)
    assert after.coordinates[50] == pytest.approx(before.coordinates[:2].mean(axis=0), abs=0.02)


@pytest.mark.parametrize("shape", [(30, 5), (5, 30)])
def test_pca_matches_the_singular_vectors(shape):
    points = cloud(*shape)
    left, values, _ = np.linalg.svd(points - points.mean(axis=0))
    assert abs(laid_out(points, method="pca").coordinates) == pytest.approx(abs(left[:, :2] * values[:2]))


def test_two_chosen_coordinates():
    points = cloud(10)
    assert np.array_equal(laid_out(points, method="coordinates", across=4, up=1).coordinates, points[:, [3, 0]])


def test_a_layout_shaped_by_a_runaway_neuron_is_redrawn_without_it():
    points = cloud(20)
    runaway = laid_out(np.column_stack((points, 10.0 ** np.arange(0, 300, 15))))
    assert laid_out(points, Layout(runaway.coordinates)).stress == laid_out(points).stress
