import logging
import os
import socket
import sys
import threading
import time
import uuid
from importlib.metadata import PackageNotFoundError
from unittest.mock import Mock

import pytest
from distributed import LocalCluster, worker_client

from benchmarks import designs, simulate
from benchmarks.simulate_ledgers import clean_ledger, with_schemes
from rulemine import Result, RulemineError
from rulemine.execution import executor
from rulemine.pipeline import mine_job, read_job
from tests import ledgers, planted
from tests.planted import CASES, KINDS, contents, result_of
from tests.test_hunches import expenses


def local_cluster(workers, processes=False):
    """On loopback, over TCP, so that everything is serialised as it would be between machines."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2, processes=True) as started:
        yield started


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("rulemine.cluster._CONNECT_SECONDS", 0.3)


def files(result, folder):
    result.save(folder)
    return contents(folder)


def mine_and(action, cluster):
    """Mine the genes, and act once, half-way through the first stage."""
    case, pending = planted.genes(), [action]

    def progress(stage, done, total):
        if pending and done == total // 2:
            pending.pop()()

    with executor(scheduler=cluster.scheduler_address, progress=progress) as workers:
        result = Result(mine_job(read_job(case.spec, case.frame), workers))
    assert not pending
    return result


def test_results_come_in_order_whichever_ends_first():
    second_done, seen = threading.Event(), []

    def task(shared, index):
        assert second_done.wait(60) if index == 0 else not second_done.set()
        return shared * index

    with executor(2, progress=lambda *step: seen.append(step)) as workers:
        assert list(workers.map("stage", task, 10, 7)) == list(range(0, 70, 10))
    assert seen == [("stage", done, 7) for done in range(1, 8)]


def test_few_tasks_run_ahead_of_the_reader():
    started = []
    with executor(2) as workers:
        for index in workers.map("", lambda _, index: started.append(index) or index, None, 200):
            assert len(started) <= index + 4
    assert len(started) == 200


def test_a_failing_task_stops_the_map():
    with executor(2) as workers, pytest.raises(ZeroDivisionError):
        list(workers.map("", divmod, 1, 1000))


@pytest.mark.parametrize("name", KINDS)
def test_one_thread_two_threads_and_a_cluster_write_the_same_bytes(tmp_path, cluster, name):
    alone = files(result_of(name), tmp_path)
    assert files(CASES[name]().mine(jobs=2), tmp_path) == alone
    assert files(CASES[name]().mine(scheduler=cluster.scheduler_address), tmp_path) == alone


def designed(folder):
    made = designs.experiment("adjust", objects=400)
    made.sheet.to_csv(folder / "samples.csv", index=False)
    data = {"kind": "conditions", "id": "id", "samples": str(folder / "samples.csv")}
    return planted.Case(made.frame, {"data": data, "design": made.keys, "null": {"samples": 20}})


def ledger(_):
    return planted.Case(with_schemes(clean_ledger(1500, 0), 9, 0).drop(columns="scheme"), ledgers.spec_of())


def wide(_):
    made = simulate.wide_table(rows=300, columns=205, members=25)
    return planted.Case(made.frame, {"data": made.data, "scorers": [{"family": "centroid"}], "null": {"samples": 10}})


def reviewed(folder):
    sheet = result_of("claims").worksheet(size=30)
    sheet.assign(positive=sheet.index % 2).to_csv(folder / "round.csv", index=False)
    return planted.claims().changed(review={"files": [str(folder / "round.csv")]})


def hunches(_):
    return expenses()


@pytest.mark.parametrize("make", [designed, ledger, wide, reviewed, hunches])
def test_so_do_designs_ledgers_wide_tables_reviews_and_hunches(tmp_path, cluster, make):
    case, out = make(tmp_path), tmp_path / "out"
    alone = case.mine(jobs=1)
    assert alone.rule
    assert files(case.mine(jobs=2), out) == files(alone, out)
    assert files(case.mine(scheduler=cluster.scheduler_address), out) == files(alone, out)


class Parcel:
    """Each copy that arrives somewhere gets a mark of its own."""

    def __reduce__(self):
        return uuid.uuid4, ()


def test_each_worker_gets_the_data_once_while_one_task_is_slow_and_drops_it_after(cluster):
    def task(mark, index):
        if index == 0:  # what the memory manager does every few seconds, while the other worker waits
            with worker_client() as client:
                time.sleep(0.5)
                client.amm.run_once()
                time.sleep(0.5)
        time.sleep(0.02)
        return os.getpid(), mark

    with executor(scheduler=cluster.scheduler_address) as workers:
        copies = set(workers.map("", task, Parcel(), 20))
    assert len(copies) == len({worker for worker, _ in copies}) == 2
    assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("rulemine")]


def test_a_worker_killed_half_way_changes_nothing(tmp_path, cluster):
    nanny = next(iter(cluster.workers.values()))
    victim = nanny.pid
    result = mine_and(lambda: cluster.sync(nanny.process.process.kill), cluster)
    assert nanny.pid != victim
    assert files(result, tmp_path) == files(result_of("genes"), tmp_path)


def test_the_only_worker_can_be_replaced_half_way(tmp_path):
    with local_cluster(1) as cluster:

        def replace_it():
            cluster.sync(cluster.workers[0].close)
            cluster.scale(2)

        assert files(mine_and(replace_it, cluster), tmp_path) == files(result_of("genes"), tmp_path)


@pytest.mark.parametrize("lost", ["workers", "scheduler"])
def test_a_cluster_that_is_lost_for_good_is_an_error_and_not_a_hang(monkeypatch, lost):
    monkeypatch.setattr("rulemine.cluster._RESTART_SECONDS", 0.3)
    monkeypatch.setattr("rulemine.cluster._CONNECT_SECONDS", 2)
    with local_cluster(1) as cluster, pytest.raises(RulemineError, match="stopped working"):
        mine_and(lambda: cluster.sync(cluster.workers[0].close) if lost == "workers" else cluster.close(), cluster)


def test_an_unreachable_scheduler_is_named(cli, tmp_path, impatient):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # ours, and nothing listens on it
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        outcome = cli("run", planted.noise().write(tmp_path), "--out", tmp_path / "out", "--scheduler", address)
    assert f"Cannot reach a Dask scheduler at '{address}'" in outcome.error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("address", ["", "nonsense://x"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(RulemineError, match="scheduler"):
        planted.noise().mine(scheduler=address)


def test_a_scheduler_without_workers_says_how_to_start_one(monkeypatch):
    monkeypatch.setattr("rulemine.cluster._CONNECT_SECONDS", 2)
    with local_cluster(0) as cluster, pytest.raises(RulemineError, match=r"has no workers.*dask worker tcp"):
        planted.noise().mine(scheduler=cluster.scheduler_address)


@pytest.mark.parametrize("answer", [{"worker": "0.0.1"}, PackageNotFoundError("rulemine")])
def test_workers_without_this_version_are_refused(monkeypatch, answer):
    monkeypatch.setattr("distributed.Client.run", Mock(side_effect=[answer]))
    with local_cluster(1) as cluster, pytest.raises(RulemineError, match=r"Install rulemine .* every worker"):
        planted.noise().mine(scheduler=cluster.scheduler_address)


def test_a_missing_extra_gives_its_install_command(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "rulemine.cluster", raising=False)
    assert '".[dask]"' in cli("run", planted.noise().write(tmp_path), "--out", tmp_path, "--scheduler", "any").error


def test_jobs_must_be_positive():
    with pytest.raises(RulemineError, match="jobs must be at least 1"):
        planted.noise().mine(jobs=0)
