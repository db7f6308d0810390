from tuilab import Binding, Fact, Hold, Lab, Run, Say, SubAgent

from ._any_agent import interrupt, observe_hooks

fact = Fact(
    124,
    "A sub-agent can work, and ask for approval, after its parent's turn has ended",
    method="""
    The model started one sub-agent, and ended the parent's turn as soon as it was asked again. The
    sub-agent's own answer was held open, or was a command that needs approval.
    """,
    mechanism="""
    Some agents wait for a sub-agent as for any tool. Others start it in the background, so the hook and the
    record for the end of a turn come while it works. Where it can ask, its approval opens in the main view,
    and would take the next prompt's keys.
    """,
)

TASK = "Look through the files."


@fact.case
def working(lab: Lab) -> None:
    """While the sub-agent's answer streamed, the agent's key for an interrupt was pressed."""
    tui = lab.launch(hooks=lab.hook_events)
    answer = Hold("The sub-agent starts here.\n\n")
    with lab.step("It works", table="A sub-agent", any_records=True):
        turn = tui.submit("Delegate this.", reply=SubAgent(TASK, answer))
        tui.expect_that("the sub-agent asks the model", answer.streaming.is_set, timeout=60)
        tui.await_steady()
        lab.observe("the parent goes on", turn.asked > 1, otherwise="the parent waits")
        if tui.state == "idle":
            lab.observe("background work shown", tui.reading.background, otherwise="no sign of it")
        observe_hooks(lab, tui)
    with lab.step("An interrupt", table="A sub-agent", any_records=True, no_effect=True):
        interrupt(lab, tui)
        tui.await_steady()
        lab.observe("it stops", answer.dropped.is_set(), otherwise="it works on")


def went_on(turn: Binding) -> bool:
    return any(one.asked > 1 for one in turn.sub_agents)


@fact.case
def approval(lab: Lab) -> None:
    """A sub-agent's command does not run unasked. Where it asks, the usual dialog opens in the main view."""
    tui = lab.launch()
    with lab.step("It asks", table="A sub-agent's command", any_records=True):
        turn = tui.submit("Delegate this.", reply=SubAgent(TASK, [Run("touch made"), Say("It is made.")]))
        tui.expect_that("it asks, or goes on", lambda: tui.state == "dialog" or went_on(turn), timeout=60)
        tui.await_steady()
        tui.expect_no_file("made", during=0.1)
        lab.observe("asks", not went_on(turn), otherwise="refused with no dialog")
        if went_on(turn):
            return
        tui.expect_dialog("command")
        tui.save_screen("scripted-sub-agent-approval", state="dialog", kind="command", quote=True)
    with lab.step("Approved", table="A sub-agent's command", any_records=True):
        tui.approve()
        tui.expect_file("made")
        tui.expect_that("the sub-agent gets the result", lambda: went_on(turn))
        tui.await_steady()
        tui.expect_state("idle")
