"""Each claim, seen to pass and to fail."""

import sys
import textwrap

import pytest
from fake_agent.fixtures import Project

RUNNING = """
    job = lab.job()
    tui = lab.launch()
    tui.submit("Run it.", reply=Run(f"touch made; {job.command}"))
    tui.approve()
    tui.expect_process("job")
"""
ENDING = "job.finish(); tui.expect_text('Done.'); tui.expect_state('idle'); "
# By name: a true claim, and a false one with its message.
CLAIMS = {
    "text": ("tui.expect_text('you:')", "tui.expect_text('you!')", 'expected text "you!"'),
    "gone": (ENDING + "tui.expect_gone('working')", "tui.expect_gone('working')", "to go"),
    "no_text": ("tui.expect_no_text('ready', 0.05)", "tui.expect_no_text('working')", "expected no text"),
    "state": ("tui.expect_state('busy')", "tui.expect_state('idle')", "expected state idle"),
    "still": (
        "tui.expect_still('busy', during=0.05)",
        "job.finish(); tui.expect_still('busy', during=30)",
        "busy for 30 s",
    ),
    "dialog": (
        "tui.press('C-c'); tui.expect_dialog('task', 'Stop', 'Q')",
        "tui.press('C-c'); tui.expect_dialog('task', 'Stop')",
        "expected the task dialog with ['Stop']",
    ),
    "exit": ("tui.press('C-c'); tui.choose('quit'); tui.expect_exit()", "tui.expect_exit()", "to exit"),
    "records": (
        ENDING + "tui.expect_records('result', 'answer'); tui.expect_no_records(during=0)",
        ENDING + "tui.expect_records('result')",
        "got records      result, answer",
    ),
    "order": (
        ENDING + "tui.expect_records('answer', 'result', any_order=True)",
        ENDING + "tui.expect_records('answer', 'result')",
        "expected records answer, result",
    ),
    "among": (
        ENDING + "tui.expect_records('answer', among_others=True)",
        ENDING + "tui.expect_records('answer', 'result', among_others=True)",
        "among others",
    ),
    "racing": (
        ENDING + "tui.expect_records('answer', racing=['result'])",
        ENDING + "tui.expect_records('answer', racing=['other'])",
        "got records",
    ),
    "no_records": (
        "tui.expect_no_records(during=0.05)",
        ENDING + "tui.expect_no_records()",
        "got records result",
    ),
    "process": ("tui.expect_process('job')", "tui.expect_process('jo')", "a process 'jo'"),
    "process_gone": (ENDING + "tui.expect_process_gone('job')", "tui.expect_process_gone('job')", "to end"),
    "lives": ("tui.expect_process_lives('job', 0.05)", ENDING + "tui.expect_process_lives('job')", "to live"),
    "no_process": ("tui.expect_no_process('jo', 0.05)", "tui.expect_no_process('job')", "no process 'job'"),
    "file": ("tui.expect_file('made')", "tui.expect_file('other')", "a file 'other'"),
    "no_file": (
        "tui.expect_no_file('other', 0.05)",
        "tui.expect_no_file('~/work/made')",
        "no file '~/work/made'",
    ),
    "requests": (
        ENDING + "tui.expect_requests(1)",
        ENDING + "tui.expect_requests(2)",
        "2 model requests, got 1",
    ),
    "no_request": (
        "tui.expect_no_request(0.05)",
        ENDING + "tui.expect_no_request()",
        "no further model request",
    ),
    "that": (
        "tui.expect_that('so', lambda: True)",
        "tui.expect_that('so', lambda: False)",
        "expected that so",
    ),
}
REFUSALS = {
    "submit": ("tui.press('C-c'); tui.expect_dialog('task'); tui.submit('2')", "the task dialog is open"),
    "choose": ("tui.press('C-c'); tui.choose('Maybe')", "the options are 'Stop', 'Quit'"),
    "state": ("tui.expect_state('ready')", "'ready' is not a state"),
    "key": ("tui.press('Bogus')", "Bogus"),
    "write": ("lab.write('../../x', '')", "outside the case's HOME"),
    "hook": ("tui.expect_no_hook('Stop')", "no launch listens for the Stop hook"),
    "observe": ("lab.observe('o', object())", "JSON cannot hold"),
}


def case(name, line):
    # Only the last statement of a false claim waits in vain, so only it gets a short time.
    before, _, last = line.rpartition("; ")
    short = "tui.timeout = 0.2" if name.startswith("false") else "pass"
    body = textwrap.indent(f"{before}\n{short}\n{last}\n", " " * 8)
    return f"@fact.case\ndef {name}(lab):{RUNNING}    with lab.step('step'):\n{body}"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("verbs"))
    cases = [
        case(f"true_{name}", true) + case(f"false_{name}", false) for name, (true, false, _) in CLAIMS.items()
    ]
    project.scenario(
        "".join([*cases, *(case(f"refused_{name}", line) for name, (line, _) in REFUSALS.items())])
    )
    return project.results("--jobs", "4", status=1)


@pytest.mark.parametrize("name", CLAIMS)
def test_a_claim_holds_when_true_and_fails_when_false(results, name):
    true, false = results[f"true_{name}"], results[f"false_{name}"]
    assert (true["outcome"], false["outcome"]) == ("holds", "fails"), true["failure"]
    assert CLAIMS[name][2] in false["failure"]["summary"]


@pytest.mark.parametrize("name", REFUSALS)
def test_a_verb_that_cannot_work_is_an_error(results, name):
    assert results[f"refused_{name}"]["outcome"] == "error"
    assert REFUSALS[name][1] in results[f"refused_{name}"]["failure"]["summary"]


def test_a_refusal_tells_the_state_that_it_met(results):
    assert results["refused_submit"]["failure"]["state"] == "task dialog"


def test_a_crashed_agent_is_in_no_state_but_exited(project):
    project.scenario("""
        @fact.case
        def crash(lab):
            tui = lab.launch()
            tui.enclosure.processes()[0].kill()
            tui.expect_exit(status=-9)
            assert tui.read(tui.screen).state == "idle"
            tui.expect_state("idle")
    """)
    assert "expected state idle, but the program" in project.tuilab("run", status=1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what each thread does")
def test_an_agent_that_waits_for_the_model_to_work_is_not_at_rest(project):
    project.scenario("""
        import hashlib, threading

        @fact.case
        def slow_model(lab):
            asked = threading.Event()

            def reply(_):
                asked.set()
                hashlib.pbkdf2_hmac("sha256", b"", b"", 200_000)
                return Say("At last.")

            tui = lab.launch()
            tui.script("Think.", Repeat(reply))
            tui.type("Think.")
            tui.press("Enter")
            asked.wait()
            tui.settle()
            tui.expect_text("At last.", timeout=0)
    """)
    project.tuilab("run")


def test_a_launch_waits_for_a_record_that_the_agent_writes_after_a_rest(project):
    project.scenario("""
        import threading

        @fact.case
        def late_log(lab):
            lab.session.adapter.logs_at_start = lambda release: True
            threading.Timer(2, lab.write, ["~/records.jsonl", '{"type": "start"}\\n']).start()
            lab.launch()
            assert lab.session.catch_up() == 1
    """)
    project.tuilab("run")


def test_a_slow_exit_is_not_taken_for_a_steady_state(project):
    project.agent.write_text(
        project.agent.read_text().replace(
            "os._exit(0)", 'os.write(1, b"\\x1b[2J"), threading.Event().wait(1), os._exit(0)'
        )
    )
    project.scenario("""
        @fact.case
        def slow(lab):
            tui = lab.launch()
            tui.press("C-c")
            tui.await_steady(0.1)
            assert tui.state == "exited"
    """)
    project.tuilab("run")


def test_approve_finds_its_option_under_the_words_of_any_release(project):
    profile = (project.root / "agents/fake.toml").read_text()
    labels = 'reject = "No", by_kind.command = { approve = ["Go ahead", "Yes"], reject = "No" }'
    project.write("agents/fake.toml", profile.replace('reject = "No"', labels))
    project.scenario("""
        @fact.case
        def approved(lab):
            tui = lab.launch()
            tui.submit("Run it.", reply=Run("touch made"))
            tui.approve()
            tui.expect_file("made")
    """)
    project.tuilab("run")


def test_a_file_that_a_rotating_log_drops_within_a_step_is_not_missed(project):
    profile = (project.root / "agents/fake.toml").read_text()
    project.write("agents/fake.toml", profile.replace('"records.jsonl",', '"*.jsonl", rotates = true,'))
    project.scenario("""
        @fact.case
        def dropped(lab):
            tui = lab.launch()
            with lab.step("A turn"):
                old = lab.write("~/old.jsonl", '{"type": "early"}\\n')
                turn = tui.script("Say it.", Say("Said."))
                tui.paste("Say it.")
                tui.press("Enter")
                assert turn.started.wait(20)
                old.unlink()
                tui.expect_records("early", among_others=True, timeout=1)
    """)
    project.tuilab("run")


def test_reject_presses_the_profiles_key_where_no_option_refuses(project):
    profile = (project.root / "agents/fake.toml").read_text()
    project.write(
        "agents/fake.toml", profile.replace('reject = "No"', 'reject = "Never", reject_key = "Escape"')
    )
    project.scenario("""
        @fact.case
        def rejected(lab):
            tui = lab.launch()
            tui.submit("Run it.", reply=Run("touch made"))
            tui.reject()
            tui.expect_state("idle")
            assert not lab.files("made")
    """)
    assert "1 holds" in project.tuilab("run")
