import logging

import pytest
from distributed import LocalCluster
from rooms import Scan, archive, ingest, make_room, pdf, records

from dd_agents import UsageError


def cluster(**options):
    # The default would serve HTTP on every interface.
    return LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=logging.CRITICAL, **options)


def test_a_cluster_gives_the_output_of_a_local_run_also_when_a_worker_is_killed(tmp_path, faults, monkeypatch):
    files = {f"{n}.txt": f"n{n} text" for n in range(12)}
    files["pack.zip"] = archive({"mixed.pdf": pdf("Typed page.", Scan("The scanned page.")), "z.txt": "zipped text"})
    room = make_room(tmp_path / "room", files)
    for name, value in faults.env.items():
        monkeypatch.setenv(name, value)
    faults.set("n5", "die once")
    with cluster(n_workers=2, threads_per_worker=1) as running:
        stored = ingest(room, tmp_path / "cluster", scheduler=running.scheduler_address)
    assert faults.names().count("n5") == 2
    assert stored.summary.complete == 15
    ingest(room, tmp_path / "local")
    assert records(tmp_path / "cluster") == records(tmp_path / "local")


def test_workers_with_several_threads_are_refused(tmp_path):
    room = make_room(tmp_path / "room", {"a.txt": "a"})
    with cluster(n_workers=1, threads_per_worker=2) as running, pytest.raises(UsageError, match="--nthreads 1"):
        ingest(room, tmp_path / "out", scheduler=running.scheduler_address)
