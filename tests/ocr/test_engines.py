"""Missing tools, the plain backend, and the cache of graphs."""

import os
import shutil
import socket
import stat
import sys

import numpy as np
import onnx
import pytest
from ocr.scanning import CLAUSES, codes, lines_of, read, scan

from dd_agents.config.settings import Settings
from dd_agents.errors import MissingToolError
from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.engines import compiled, figures, ppocr, prose
from dd_agents.extraction.ocr.engines.fast import fast_reader
from dd_agents.extraction.ocr.engines.runtime import Session, as_three_channels
from dd_agents.extraction.ocr.image.page_image import take_apart
from dd_agents.extraction.ocr.image.pose import survey


@pytest.fixture
def packs(tmp_path, monkeypatch):
    """A folder of packs that holds only English."""
    folder = tmp_path / "tessdata"
    folder.mkdir()
    shutil.copy(installed.installed_packs()["eng"], folder)
    monkeypatch.setenv("TESSDATA_PREFIX", str(folder))
    return folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache/ocr"


@pytest.mark.parametrize("backend", ["tesseract", "pytesseract"])
def test_a_missing_pack_never_reads_with_the_others(packs, backend):
    with pytest.raises(MissingToolError, match=r"no language pack deu \(install it with: .*install"):
        read(scan(), "eng,deu", backend=backend)


def test_without_tesseract_pp_ocr_reads_alone_and_offline(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR used the network"))
    result = read(scan().rotate(180), "deu,eng")
    assert (lines_of(result), result.method, result.steps) == (CLAUSES, "ocr:pp_ocr", ["pp_ocr"])
    for languages, backend in (("eng,rus", "tesseract"), ("eng", "pytesseract")):
        with pytest.raises(MissingToolError, match="Tesseract is not installed"):
            read(scan(), languages, backend=backend)


def test_the_plain_backend_reads_with_the_program():
    result = read(scan().rotate(90, expand=True), backend="pytesseract")
    assert (lines_of(result), result.method, result.steps) == (CLAUSES, "ocr:pytesseract", ["pytesseract"])
    assert min(word.confidence for word in result.words) > 0.6


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_a_crash_of_the_program_is_a_gap(packs, tmp_path, monkeypatch):
    program = tmp_path / "tesseract"
    program.write_text('#!/bin/sh\n[ "$1" = --version ] && echo "tesseract 5.3.0" && exit\necho broken >&2\nexit 1\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    result = read(scan(), backend="pytesseract")
    assert (codes(result), result.steps[-1]) == (["ocr_failed"], "pytesseract (failed: broken)")


@pytest.mark.parametrize("length", [0, 50, 200_000])
def test_a_damaged_pack_is_left_to_the_program(packs, cache, length):
    pack = packs / "eng.traineddata"
    pack.write_bytes(pack.read_bytes()[:length])
    assert fast_reader(pack) is None


def test_graphs_are_cached_privately_and_a_damaged_cache_is_rebuilt(packs, cache, monkeypatch):
    pack = packs / "eng.traineddata"
    built = compiled.compiled_pack(pack)
    [file] = cache.iterdir()
    assert sys.platform == "win32" or [stat.S_IMODE(path.stat().st_mode) for path in (cache, file)] == [0o700, 0o600]
    whole = file.read_bytes()
    file.write_bytes(whole[:5000] + bytes(100) + whole[5100:])
    assert compiled.compiled_pack(pack) == built and file.read_bytes() == whole
    monkeypatch.setattr(compiled, "read_network", lambda _: pytest.fail("the cache was not used"))
    assert compiled.compiled_pack(pack) == built


def test_pp_ocr_in_integers_reads_as_it_does_in_floats(cache):
    model = installed.pp_ocr_model("rec")
    quick = compiled.compiled_line_model(model)
    assert len(quick) < model.stat().st_size / 2, "its layers are no longer those that are rewritten"
    grey = np.asarray(scan())
    for strip in take_apart(grey, survey(grey)).strips[:3]:
        line = as_three_channels(255 - strip.start(15).framed(48, ppocr.NARROW, 8).ink)
        [[floats]], [[integers]] = (Session(one).run(x=line) for one in (model, quick))
        assert np.abs(floats - integers).sum(axis=1).mean() < 0.05


@pytest.mark.parametrize("network", [figures, prose])
def test_our_networks_have_no_signed_weights_which_saturate_on_some_processors(network):
    kinds = {one.data_type for one in onnx.load(network.WEIGHTS).graph.initializer}
    assert onnx.TensorProto.UINT8 in kinds and onnx.TensorProto.INT8 not in kinds


def test_a_cache_that_cannot_be_written_is_done_without(packs, cache):
    cache.parent.write_text("a file where the folder should be")
    assert compiled.compiled_pack(packs / "eng.traineddata").height == 36


def test_the_fingerprint_follows_languages_packs_and_backend(packs):
    both = Settings(ocr_languages=("eng", "deu"))
    seen = [installed.fingerprint(one) for one in (Settings(), both, Settings(ocr_backend="pytesseract"))]
    shutil.copy(packs / "eng.traineddata", packs / "deu.traineddata")
    assert len({*seen, installed.fingerprint(both)}) == 4


def test_the_fingerprint_follows_every_installed_pack_unless_languages_are_named(packs):
    settings = Settings(), Settings(ocr_languages=("eng",))
    any_before, named_before = map(installed.fingerprint, settings)
    assert installed.fingerprint(Settings(workers=3)) == any_before
    shutil.copy(packs / "eng.traineddata", packs / "deu.traineddata")
    any_after, named_after = map(installed.fingerprint, settings)
    assert any_after != any_before and named_after == named_before


@pytest.mark.parametrize(
    ("platform", "manager", "command"),
    [
        ("linux", "apt-get", "sudo apt-get install tesseract-ocr tesseract-ocr-chi-sim tesseract-ocr-script-cyrl"),
        ("linux", "dnf", "sudo dnf install tesseract tesseract-langpack-chi_sim tesseract-script-cyrillic"),
        ("darwin", None, "brew install tesseract tesseract-lang"),
    ],
)
def test_install_commands_suit_the_system(platform, manager, command, monkeypatch):
    monkeypatch.setattr(installed.sys, "platform", platform)
    monkeypatch.setattr(installed.shutil, "which", lambda name: name == manager)
    assert installed.install_command(["tesseract"], ["chi_sim", "Cyrillic"]) == command
