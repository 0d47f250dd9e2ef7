import pytest

import simgui
from simgui.experiments import Results, workers
from simgui.experiments.saving import SWEEP

distributed = pytest.importorskip("distributed")


@pytest.fixture
def results(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 1)
    sim = simgui.Simulation()
    sim.add_neuron("a")
    return Results(sim, sim.model[SWEEP].replace(duration=1, seeds=2))


def cluster(size):
    return distributed.LocalCluster(
        n_workers=size, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    )


def test_no_workers(results):
    with cluster(0) as own, pytest.raises(simgui.SimguiError, match="has no workers"):
        results.run(scheduler=own.scheduler_address)


def test_a_worker_with_another_version_runs_nothing(results, monkeypatch):
    submit = workers._Cluster.submit

    def submit_as_another(self, work):
        return self._executor.submit(workers._attempt_if_alike, "0.0.1", work, self._snapshot)

    with cluster(1) as own:
        monkeypatch.setattr(workers._Cluster, "submit", submit_as_another)
        with pytest.raises(simgui.SimguiError, match=r"another version of simgui.*0\.0\.1"):
            results.run(scheduler=own.scheduler_address)
        assert not len(results)
        monkeypatch.setattr(workers._Cluster, "submit", submit)
        results.run(scheduler=own.scheduler_address)
    assert results.complete


def test_the_scheduler_goes(results):
    looks = iter(range(10**6))
    with cluster(0) as own, pytest.raises(simgui.SimguiError, match="has gone"):
        results.run(scheduler=own.scheduler_address, stopped=lambda: next(looks) == 2 and own.close() and False)
