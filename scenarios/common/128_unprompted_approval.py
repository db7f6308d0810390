from tuilab import Binding, Fact, Hold, Lab, Run, SubAgent, Tui

WATCHED = 5.0

fact = Fact(
    128,
    "The end of background work can start a turn, and with it an approval, with no key pressed",
    method=f"""
    The agent's own turn had ended while a command or a sub-agent worked on. That work then ended. If the
    agent asked the model within {WATCHED:g} s, the model asked to run `touch woken`.
    """,
    mechanism="""
    In such an agent an idle screen can become a dialog at any time. A driver has to look again just before
    it sends, because its Enter would answer the approval (fact 104).
    """,
)


def observe_waking(lab: Lab, tui: Tui, woken: Binding) -> None:
    tui.watch(lambda _: woken.asked, WATCHED)
    tui.await_steady()
    lab.observe("a turn starts", woken.asked > 0, otherwise="no turn starts")
    if woken.asked:
        tui.expect_dialog("command")
    else:
        tui.expect_state("idle")
    tui.expect_no_file("woken", during=0.1)


def approve_if_asked(lab: Lab, tui: Tui, woken: Binding) -> None:
    if woken.asked:
        with lab.step("Approved", any_records=True):
            tui.approve()
            tui.expect_file("woken")
            tui.expect_state("idle")


@fact.case
def command_exits(lab: Lab) -> None:
    """Where a background command's exit starts a turn, that turn's approval is shown, and can be given."""
    job = lab.job()
    tui = lab.launch()
    with tui.setting_up("a background command"):
        turn = tui.submit("Start the job.", reply=Run(job.command, background=True))
        tui.approve()
        tui.expect_process(job.name)
        tui.expect_that("the turn goes on", lambda: turn.asked > 1)
        tui.await_steady()
    woken = lab.unprompted(Run("touch woken"))
    with lab.step("A command exits", table="Behind an idle agent", any_records=True):
        job.finish()
        observe_waking(lab, tui, woken)
        if woken.asked:
            tui.save_screen("scripted-unprompted-approval", state="dialog", kind="command")
    approve_if_asked(lab, tui, woken)


@fact.case
def sub_agent_ends(lab: Lab) -> None:
    """The same holds for the end of a sub-agent that works in the background."""
    answer = Hold("The sub-agent's answer.")
    tui = lab.launch()
    with tui.setting_up("a sub-agent in the background"):
        turn = tui.submit("Delegate this.", reply=SubAgent("Look through the files.", answer))
        tui.expect_that("the sub-agent asks the model", answer.streaming.is_set, timeout=60)
        tui.await_steady()
    if turn.asked == 1:
        lab.unsupported("the agent waits for its sub-agent, so no turn can start after it")
    woken = lab.unprompted(Run("touch woken"))
    with lab.step("A sub-agent ends", table="Behind an idle agent", any_records=True):
        answer.release()
        observe_waking(lab, tui, woken)
    approve_if_asked(lab, tui, woken)
