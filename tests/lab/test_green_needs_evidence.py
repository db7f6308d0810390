"""Ways in which a case could hold although its claim is false, or record what it never did."""

import pytest
from fake_agent.fixtures import Project

from tuilab import Fact, UsageError

CASES = """
    import signal
    from ._helper import check
    from elsewhere import check_too

    @fact.case
    def false_assert(lab):
        lab.observe("something", 1)
        assert lab.agent == "other"

    @fact.case
    def true_assert(lab):
        assert lab.agent == "fake"

    @fact.case
    def nested_assert(lab):
        def inner():
            for _ in range(3):
                assert lab.agent == "fake"
        inner()

    @fact.case
    def assert_that_never_runs(lab):
        for _ in []:
            assert False

    @fact.case
    def false_in_a_helper(lab):
        lab.observe("something", 1)
        check(False)

    @fact.case
    def false_in_a_helper_elsewhere(lab):
        lab.observe("something", 1)
        check_too(False)

    def signalled(lab, number):
        tui = lab.launch()
        tui.enclosure.processes()[0].send_signal(number)
        tui.watch(lambda _: False, 30)
        return tui

    @fact.case
    def crash_for_an_exit(lab):
        signalled(lab, signal.SIGABRT).expect_exit()

    @fact.case
    def crash_while_watched(lab):
        with lab.step("a key"):
            signalled(lab, signal.SIGABRT).await_steady(0)

    @fact.case
    def unclaimed_death(lab):
        signalled(lab, signal.SIGTERM).expect_no_records(during=0)

    @fact.case
    def claimed_crash(lab):
        with lab.step("a crash"):
            signalled(lab, signal.SIGABRT).expect_exit(status=-signal.SIGABRT)

    @fact.case
    def wrong_status(lab):
        tui = lab.launch()
        tui.press("C-c")
        tui.expect_exit(status=1)

    @fact.case
    def twice_on_an_unknown_screen(lab):
        tui = lab.launch(size=(5, 9), wait=False)
        tui.expect_text("[read")
        with lab.step("twice"):
            tui.press_twice("x", gap=0.01)
            tui.expect_text("> xx")
            assert tui.state == "unknown"

    @fact.case
    def twice_on_an_exit(lab):
        tui = lab.launch()
        with lab.step("twice"):
            tui.press_twice("C-c", gap=2)
            tui.expect_exit()

    @fact.case
    def late_record(lab):
        import threading
        lab.session.adapter.record_delay = 1
        tui = lab.launch()
        with lab.step("first"):
            threading.Timer(0.1, lab.write, ["~/records.jsonl", '{"type": "late"}\\n']).start()
        with lab.step("second"):
            tui.expect_no_records(during=0)

    @fact.case
    def looking_changes_nothing(lab):
        tui = lab.launch()
        tui.submit("Go.", reply=Hold("A line"))
        tui.expect_text("A line")
        tui.press("C-c")
        tui.expect_text("A task")
        assert (tui.reading.kind, tui.read(tui.screen).kind, tui.dialogs_seen) == ("task", "task", [])
        tui.expect_dialog("task")
        assert tui.dialogs_seen == ["task"]
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("evidence"))
    project.scenario(CASES)
    project.write("scenarios/_helper.py", "def check(value):\n    assert value\n")
    library = project.write("lib/elsewhere.py", "def check_too(value):\n    assert value\n").parent
    return project.results("--jobs", "4", status=1, PYTHONOPTIMIZE="1", PYTHONPATH=str(library))


@pytest.mark.parametrize(
    ("case", "outcome", "message"),
    [
        ("false_assert", "fails", 'assert lab.agent == "other"'),
        ("true_assert", "holds", ""),
        ("nested_assert", "holds", ""),
        ("assert_that_never_runs", "error", "no claim and no observation"),
        ("false_in_a_helper", "fails", "check(False)"),
        ("false_in_a_helper_elsewhere", "fails", "check_too(False)"),
        ("crash_for_an_exit", "fails", "expected the agent to exit, but it was killed by SIGABRT"),
        ("crash_while_watched", "fails", "killed by SIGABRT, and no claim expected that"),
        ("unclaimed_death", "fails", "killed by SIGTERM, and no claim expected that"),
        ("claimed_crash", "holds", ""),
        ("wrong_status", "fails", "expected exit status 1, but it exited with status 0"),
        ("late_record", "holds", ""),
        ("looking_changes_nothing", "holds", ""),
    ],
)
def test_the_outcome(results, case, outcome, message):
    failure = results[case]["failure"] or {"summary": ""}
    assert results[case]["outcome"] == outcome, failure
    assert message in failure["summary"]


def test_a_result_has_the_keys_that_were_sent(results):
    def presses(case):
        assert results[case]["outcome"] == "holds", results[case]["failure"]
        return [act["args"] for act in results[case]["steps"][0]["events"] if act["kind"] == "press"]

    assert presses("twice_on_an_unknown_screen") == [["x", "x"]]
    assert presses("twice_on_an_exit") == [["C-c"]]


def test_an_assert_in_a_loop_is_one_claim(results):
    assert [act["args"] for act in results["nested_assert"]["after"]] == [["lab.agent == 'fake'"]]


def test_a_late_record_belongs_to_the_step_that_caused_it(results):
    assert [step["records"] for step in results["late_record"]["steps"]] == [["late"], []]


@pytest.mark.parametrize("params", [[], {"key": []}, {"a": [1], "b": ()}, {"key": "Escape"}])
def test_params_that_would_drop_or_garble_a_case_are_refused(params):
    with pytest.raises(UsageError, match=r"empty|one or more values"):
        Fact(900, "A fact").case(params=params)(lambda lab: None)


def test_has_text_sees_what_expect_text_sees(project):
    project.scenario("""
        @fact.case
        def looks(lab):
            tui = lab.launch()
            tui.expect_text("> ")
            lab.observe("seen", [tui.has_text("> "), tui.has_text("[ready ")])
    """)
    assert project.results()["looks"]["observed"] == {"seen": [True, False]}
