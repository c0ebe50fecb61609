import logging
from pathlib import Path

import pytest
from distributed import LocalCluster
from rooms import Scan, archive, ingest, make_room, pdf, records

from dd_agents import StoreError, UsageError
from dd_agents.config.settings import Settings
from dd_agents.ingestion.cluster import ClusterExecutor
from dd_agents.ingestion.recipes import Recipes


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


def test_workers_with_one_process_id_keep_their_pages_apart(tmp_path):
    def write_page(folder, text):
        import os
        from unittest.mock import patch

        from distributed import Event

        from dd_agents.ingestion.files import spool

        def chunks():
            yield text
            Event(text.decode()).set()  # each has its draft open until the other has too
            assert Event("first").wait(60) and Event("second").wait(60)
            yield b" page"

        with patch.object(os, "getpid", lambda: 1):  # as in containers
            return spool(chunks(), folder, Settings()).path

    with cluster(n_workers=2, threads_per_worker=1) as running, running.get_client() as client:
        pairs = zip((b"first", b"second"), client.nthreads(), strict=True)
        paths = client.gather([client.submit(write_page, tmp_path, text, workers=[one]) for text, one in pairs])
    assert [Path(path).read_bytes() for path in paths] == [b"first page", b"second page"]


def test_a_worker_with_other_language_packs_is_refused_also_when_it_joins_late(tmp_path):
    room = make_room(tmp_path / "room", {"a.txt": "a"})
    packs = {"TESSDATA_PREFIX": str(make_room(tmp_path / "packs", {"eng.traineddata": "another"}))}
    with cluster(n_workers=1, threads_per_worker=1) as running:
        address = running.scheduler_address
        with ClusterExecutor(address, tmp_path, Recipes(Settings(ocr_backend="tesseract"))) as executor:
            running.scale(0)
            running.sync(running._correct_state)
            running.new_spec["options"]["env"] = packs
            running.scale(1)
            with pytest.raises(StoreError, match=r"joined during the run.*other language packs"):
                executor.submit(abs, -1).result(60)
        with pytest.raises(UsageError, match="other language packs"):
            ingest(room, tmp_path / "out", scheduler=address)
        assert ingest(room, tmp_path / "out", scheduler=address, ocr="never").summary.complete == 1
