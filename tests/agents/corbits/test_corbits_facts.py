"""Corbits Code's facts on the double, whose results are judged and then thrown away, and on a real build."""

import json
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tuilab.agents.build import Build, own_build
from tuilab.agents.registry import adapter_for
from tuilab.runner.case import Measurement, run_case
from tuilab.runner.catalog import Catalog

ROOT = Path(__file__).parents[3]
# The cases mostly wait, so several at a time cost little.
AT_ONCE = 8

FAULTS = [
    ("rejected-runs", "201::reject", "fails", "no file 'rejected'"),
    ("stuck-working", "201::reject", "fails", "state idle"),
    ("old-wording", "201::wording", "known-fault", "not run"),
    ("silent-park", "202::queued_prompt", "fails", "a prompt asks"),
    ("queue-sends-at-once", "202::queued_prompt", "fails", "expected state busy"),
    ("silent-park", "202::background_exit", "fails", "a prompt asks"),
    ("asks-twice", "202::background_exit", "fails", "state idle"),
    ("rejected-runs", "202::background_exit", "fails", "only `file-accepted`"),
    ("no-background", "202::background_exit", "unsupported", "`background` argument"),
    ("no-timeout", "203::timeout", "fails", "the prompt closes"),
    ("early-timeout", "203::timeout", "fails", "before the limit"),
    ("stuck-working", "203::timeout", "fails", "state idle"),
    ("row-stays-pending", "203::timeout", "fails", "Shell touch late"),
    ("ctrl-c-swallowed", "204::ctrl_c[question]", "known-fault", "the prompt closes"),
    ("ctrl-c-is-esc", "204::ctrl_c[command]", "fails", "The turn stops"),
    ("ctrl-c-keeps-queue", "204::ctrl_c[command]", "fails", "never sent"),
    ("ctrl-c-joins-queue", "204::ctrl_c[command]", "fails", "never sent"),
    ("ctrl-c-shows-next", "205::parallel_calls", "fails", "another prompt opened"),
    ("ctrl-c-grants", "204::ctrl_c[command]", "fails", "The same command"),
    ("ctrl-c-grants", "205::parallel_calls", "fails", "The same command"),
    ("esc-interrupts", "204::escape[question]", "fails", "the queued prompt is sent"),
    ("esc-interrupts", "204::escape_with_a_sibling", "fails", "the other call asks"),
    ("ctrl-c-is-esc", "205::parallel_calls", "fails", "state idle"),
    ("ctrl-c-asks-model", "205::calls_after_each_rejection", "fails", "The turn stops"),
    ("ctrl-c-asks-model-late", "205::calls_after_each_rejection", "fails", "The turn stops"),
    ("rejection-ends-turn", "205::calls_after_each_rejection", "unsupported", "ends the turn"),
    ("once-is-always", "206::asks_again", "fails", "in the same turn"),
    ("yolo", "207::six_steps[background_shell]", "fails", "Step 1"),
    ("silent-park", "207::six_steps[background_shell]", "fails", "Step 3"),
    ("ctrl-c-swallowed", "207::six_steps[background_shell]", "known-fault", "the prompt closes"),
    ("rejected-runs", "207::six_steps[background_shell]", "fails", "Step 6"),
]


def impatient():
    """Most faults show as a wait that runs out."""
    adapter = adapter_for("corbits")
    adapter.timeout = 2.0
    return adapter


def double(folder, faults=""):
    program = shutil.copy(Path(__file__).with_name("corbits_double.py"), folder)
    launcher = folder / "corbits"
    words = [str(Path(sys.executable).resolve()), "-IS", program, faults]
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    launcher.chmod(0o755)
    return launcher


def tuilab_run(out, *arguments):
    command = [sys.executable, "-m", "tuilab", "run", *arguments, "--json", "--out", out]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.stdout, done.stderr
    return done, json.loads(done.stdout)["results"]


@pytest.fixture(scope="module")
def faulty_results(tmp_path_factory):
    catalog, adapter, measurements = Catalog(ROOT), impatient(), {}
    for fault, name, *_ in FAULTS:
        ((scenario, case),) = catalog.select([name])
        program = adapter.own_program(double(tmp_path_factory.mktemp("double"), fault))
        measurements[fault, name] = Measurement(scenario, case, Build(adapter, "0.2.99", "double", program))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return dict(zip(measurements, pool.map(run_case, measurements.values()), strict=True))


@pytest.mark.parametrize(("fault", "case", "outcome", "words"), FAULTS)
def test_each_fault_is_caught_where_it_shows(faulty_results, fault, case, outcome, words):
    result = faulty_results[fault, case]
    told = f"{result.failure.step}: {result.failure.summary}" if result.failure else result.reason
    assert (result.outcome, words in told) == (outcome, True), told


def test_a_fixed_build_passes_strict_against_the_record_of_the_old_one(tmp_path):
    (tmp_path / "dist").mkdir()
    flags = ["--bin", double(tmp_path / "dist"), "--strict", "--jobs", str(AT_ONCE)]
    done, results = tuilab_run(tmp_path / "out", "corbits", *flags)
    assert done.returncode == 0, done.stderr
    assert {result["outcome"] for result in results} == {"holds", "fixed"}
    fixed = {result["case"] for result in results if result["outcome"] == "fixed"}
    assert fixed == {"wording", "ctrl_c", "parallel_calls", "calls_after_each_rejection", "six_steps"}
    assert all(result["baseline"].startswith("corbits 0.2.99") for result in results)


def test_the_release_is_read_from_the_first_screen(tmp_path):
    assert own_build(adapter_for("corbits"), double(tmp_path)).release == "0.2.99"


@pytest.mark.skipif(not shutil.which("corbits"), reason="no `corbits` on PATH, and no registry has it")
def test_the_real_build_does_not_run_a_rejected_call(tmp_path):
    done, results = tuilab_run(tmp_path / "out", "201::reject")
    assert [result["outcome"] for result in results] == ["holds"], done.stderr
