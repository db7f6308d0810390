from tuilab import Fact, Lab, Run, Say

from ._any_agent import enter_plan_mode, have_a_turn

fact = Fact(
    126,
    "Plan mode does not take the shell away in every agent",
    method="Plan mode was entered with the agent's command or key. The model then asked to run `touch made`.",
    mechanism="""
    Plan mode is mostly an instruction to the model. Where the shell tool stays, a driver that approves
    whatever asks lets a model that ignores the instruction change files. Fact 132 has the way out of it.
    """,
)


@fact.case
def tools(lab: Lab) -> None:
    """The tools that the agent offers its model were compared before and after the command."""
    way_in = lab.way_to("plan")
    tui = lab.launch()
    have_a_turn(tui, "Say hello.", Say("Hello."))
    before = lab.tools
    with lab.step("The tools", table="In plan mode", any_records=True):
        enter_plan_mode(tui, way_in)
        have_a_turn(tui, "Make a plan.", Say("Here it is."))
        lab.observe("taken away", sorted(before - lab.tools) or False, otherwise="none taken away")


@fact.case
def command(lab: Lab) -> None:
    """In plan mode a command that writes does not run unasked."""
    way_in = lab.way_to("plan")
    tui = lab.launch()
    enter_plan_mode(tui, way_in)
    with lab.step("A command that writes", table="In plan mode", any_records=True):
        tui.submit("Make a file.", reply=Run("touch made"))
        tui.expect_that("the agent comes to rest", lambda: tui.state in ("idle", "dialog"))
        tui.await_steady()
        tui.expect_no_file("made")
