"""`tuilab audit` names the weak cases, and no others."""

CASES = """
    def streaming(lab):
        tui = lab.launch()
        tui.submit("Go on.", reply=Hold("A line"))
        tui.expect_text("A line")
        tui.timeout = 3
        return tui

    @fact.case
    def strong(lab):
        tui = streaming(lab)
        with lab.step("Ctrl+C"):
            tui.press("C-c")
            tui.expect_dialog("task")

    @fact.case
    def weak(lab):
        tui = streaming(lab)
        with lab.step("nothing is sent"):
            tui.expect_state("busy")
        with lab.step("Ctrl+C"):
            tui.press("C-c")
            tui.expect_text("A line")
            tui.await_steady(0.1)

    @fact.case
    def no_steps(lab):
        tui = streaming(lab)
        tui.type("x")
        tui.expect_no_file("made", during=0)

    @fact.case
    def does_nothing(lab):
        tui = streaming(lab)
        with lab.step("F5", no_effect=True):
            tui.press("F5")
            tui.expect_no_file("made", during=0)

    @fact.case
    def wants_a_crash(lab):
        tui = streaming(lab)
        with lab.step("a kill"):
            for process in tui.enclosure.processes():
                process.kill()
            tui.expect_exit(status=-9)
"""


def found(audit):
    return {(one["case"], one["step"], one["broken"]) for one in audit["findings"]}


def test_it_names_each_broken_run_that_is_still_green(project):
    project.scenario(CASES)
    audit = project.json("audit", "--jobs", "4", status=1)
    assert found(audit) == {
        ("weak", "Ctrl+C", "withheld"),
        ("no_steps", "", "withheld"),
        ("wants_a_crash", "a kill", "killed"),
    }
    assert (audit["cases"], audit["controls"]) == (5, 9)
    assert not project.record()


def test_the_accepted_result_notices_too(project):
    project.scenario(CASES)
    project.tuilab("run", "900::weak")
    project.tuilab("accept")
    assert "broken runs: 1; still green: 0" in project.tuilab("audit", "900::weak", "--only", "withheld")


def test_a_case_that_fails_unbroken_is_not_called_sound(project):
    project.scenario("@fact.case\ndef false(lab):\n    assert lab.agent == 'other'\n")
    assert "not audited: 900 false" in project.tuilab("audit", status=3)
