from tuilab import Binding, Fact, Lab, Tui

from ._any_agent import enter_plan_mode, observe_hooks

fact = Fact(
    132,
    "A plan waits for approval in a dialog, which the hooks do not report alike",
    method="""
    In plan mode the model submitted a plan in the way that the agent asks for: with a tool, or as an answer
    in a special form. Every hook that the agent's profile lists was set.
    """,
    mechanism="""
    Where a plan is an answer, the turn has ended when its dialog opens. A driver that takes the end of a turn
    for an idle box then types into the dialog. Where it is a tool call, the turn waits as for any approval.
    """,
)

TABLE = "A plan"


def propose(lab: Lab) -> tuple[Tui, Binding]:
    way_in, proposal = lab.way_to("plan"), lab.way_to("propose")
    tui = lab.launch(hooks=lab.hook_events)
    enter_plan_mode(tui, way_in)
    with lab.step("It is submitted", table=TABLE, any_records=True):
        turn = tui.submit("Make a plan.", reply=proposal)
        tui.expect_dialog("plan")
        tui.await_steady()
        observe_hooks(lab, tui)
    return tui, turn


@fact.case
def approved(lab: Lab) -> None:
    """Approving the plan has the model asked again, with no further prompt from the user."""
    tui, turn = propose(lab)
    tui.save_screen("scripted-plan-approval", state="dialog", kind="plan", quote=True)
    before = turn.asked
    with lab.step("Approved", table=TABLE, any_records=True):
        tui.approve()
        tui.expect_that("the model is asked", lambda: tui.requests > 0)
        tui.expect_state("idle")
        tui.await_steady()
        lab.observe("in the same turn", turn.asked > before, otherwise="with a prompt of the agent's own")


@fact.case
def escape(lab: Lab) -> None:
    """Esc closes the dialog."""
    tui, _ = propose(lab)
    with lab.step("Esc", table=TABLE, any_records=True):
        tui.press("Escape")
        tui.expect_state("idle")
        tui.await_steady()
        lab.observe("the model is asked again", tui.requests > 0, otherwise="no further request")
