import json

import pytest

import simgui
from simgui import rules
from simgui.cli import results
from simgui.formats.sheets import read_sheet


def test_csv_starts_with_the_starting_state(command):
    result = command("run pair.net --steps 2 --csv -")
    assert (result.status, result.err) == (0, "")
    assert result.lines == [
        "step,time,a,b,creature.x,creature.y,creature.heading",
        "0,0,1,0,200,200,90",
        "1,0.001,1,0.5,200,200,90",
        "2,0.002,1,0.5,200,200,90",
    ]


def test_set_record_and_seconds(command):
    result = command(
        "run pair.net --seconds 0.009 --set a=3 --set a->b=0,25 --set creature.x=10 "
        "--record b --record a->b --record creature.x --csv -"
    )
    assert (result.lines[0], result.lines[-1]) == ("step,time,b,a->b,creature.x", "9,0.009,0.75,0.25,10")


def test_a_summary_without_csv(command):
    result = command("run pair.net --steps 1000 --record b")
    assert result.lines == ["Ran 2 neurons and 1 link for 1,000 steps, to step 1,000 (1 s).", "b  0.5"]


def test_a_saved_run_carries_on(command):
    growing = "runaway.net --set a->a=1.01 --seed 7"
    whole = command(f"run {growing} --steps 30 --csv -")
    command(f"run {growing} --steps 20 --save part.net")
    assert command("run part.net --steps 10 --csv -").lines[1:] == whole.lines[21:]
    assert simgui.load("part.net").seed == 7


def test_rows_are_written_in_bounded_parts(command, monkeypatch):
    sizes, lines = [], results.number_lines
    monkeypatch.setattr(results, "_NUMBERS_AT_ONCE", 70)
    monkeypatch.setattr(results, "number_lines", lambda values: sizes.append(values.size) or lines(values))
    command("run pair.net --steps 500 --csv out.csv")
    assert read_sheet("out.csv").values[:, 0].tolist() == list(range(501))
    assert max(sizes) <= 70


def test_a_divergence_keeps_the_rows_before_it(command, folder):
    result = command("run runaway.net --steps 50 --record a --csv out.csv --save after.net")
    assert result.status == 1
    assert "'a' stops being finite at step 4" in result.err
    assert read_sheet("out.csv").values[:, 2] == pytest.approx([1, 1e100, 1e200, 1e300])
    assert not (folder / "after.net").exists()


def test_an_import_runs_in_a_world_and_reports_to_standard_error(command):
    result = command("run old.net --world old.wld --steps 1 --set n0=1 --record n0 --csv -")
    assert result.lines == ["step,time,n0", "0,0,1", "1,0.001,7"]
    assert "Random neurons" in result.err
    assert "--set mode=none" in result.err


@pytest.fixture
def coded():
    """The two cells of `code` fire every second step and every fourth, and each spike of the first lifts `out`."""
    sim = simgui.Simulation()
    code = sim.add_population("code", 2, rules.RegularEncoder(f_max=1000))
    sim.connect(sim.add_stimulus("level", [0.5, 0.25]), code)
    sim.connect(code, sim.add_neuron("out", rules.LIF(tau=1e6)), [0.125, 0])
    sim.save("coded.net")


def test_groups_cells_and_projections_are_set_and_recorded(command, coded):
    result = command(
        "run coded.net --steps 3 --set level=[0.5,1] --set code->out=[0.25,0] --record code.spikes --record level[1] "
        "--record code->out --record out.voltage --csv -"
    )
    assert result.lines == [
        'step,time,code[0].spikes,code[1].spikes,level[1],"code->out[0,0]","code->out[1,0]",out.voltage',
        "0,0,0,0,1,0.25,0,0",
        "1,0.001,0,1,1,0.25,0,0",
        "2,0.002,1,1,1,0.25,0,0",
        "3,0.003,0,1,1,0.25,0,0.25",
    ]


def test_the_usual_columns_leave_cells_out_and_say_so(command, coded):
    result = command("run coded.net --steps 1 --csv -")
    assert result.lines[0] == "step,time,out,creature.x,creature.y,creature.heading"
    assert "--record code" in result.err


def test_spikes_are_written_one_to_a_row(command, coded):
    result = command("run coded.net --steps 4 --spikes -")
    assert result.lines == ["step,time,neuron", "2,0.002,code[0]", "4,0.004,code[0]", "4,0.004,code[1]"]
    assert "no neuron of this network spikes" in command("run pair.net --steps 4 --spikes -").err


def test_the_summary_gives_firing_rates(command, coded):
    lines = [line.split(maxsplit=1) for line in command("run coded.net --seconds 2 --set code->out=0").lines[1:3]]
    assert lines == [["code.spikes", "1,500 (375 Hz a neuron)"], ["out.spikes", "0 (0 Hz)"]]
    assert command("run coded.net --seconds 2 --record code[1].spikes").lines[1:] == ["code[1].spikes  500 (250 Hz)"]


def test_info_lists_groups_and_projections(command, coded):
    facts = json.loads(command("info coded.net --json").out)
    assert [facts[key] for key in ("neurons", "links", "stimuli")] == [3, 2, 1]
    assert facts["groups"][0] == {"name": "code", "kind": "population", "size": 2, "rule": "regular-encoder"}
    assert "code->out: all-to-all, 2 links" in command("info coded.net").out


def test_an_ensembles_value_is_smoothed_unless_told(command):
    def last(options):
        lines = command(f"run addition --seconds 0.3 --record b --csv - {options}").lines
        return [float(line.split(",")[2]) for line in lines[-100:]]

    assert last("") == pytest.approx([0.3] * 100, abs=0.04)
    assert last("--synapse 0") != pytest.approx([0.3] * 100, abs=0.1)
    assert float(command("run addition --seconds 0.5 --record b").lines[-1].split()[1]) == pytest.approx(0.3, abs=0.03)


def test_ensembles_named_together_record_their_values(command):
    together = command("run addition --steps 20 --record a,b --csv -").lines
    assert together == command("run addition --steps 20 --record a --record b --csv -").lines


def test_steps_may_have_an_exponent(command):
    assert "for 200 steps" in command("run pair.net --steps 2e2").out
    assert "whole number, not '2.5'" in command("run pair.net --steps 2.5").err
