from tuilab import Fact, Lab, Run

from ._turns import DECLINED

fact = Fact(
    303,
    "Claude Code logs a killed command as denied, and fires no Stop hook",
    agent="claude",
    method="A record's name carries its most telling flag. `toolDenialBeforeRun` hides `toolDenialKind`.",
    mechanism="""
    `toolDenialKind` does not say that a command never ran. `declined-call` and `toolDenialBeforeRun` do, and
    so does the lack of `call-started`. A driver that waits for the `Stop` hook or for `turn_duration` after
    it sent Esc waits for ever.
    """,
)

HOOKS = ("UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop")
TABLE = "Three ends of a command"


@fact.case(answers="over")
def ends(lab: Lab) -> None:
    """Only a turn that runs to its end fires `Stop`."""
    job = lab.job()
    tui = lab.launch(hooks=HOOKS)
    with lab.step("declined with Esc", table=TABLE):
        tui.submit("Run the job.", reply=Run(job.command))
        tui.expect_dialog("command")
        tui.expect_hook("PermissionRequest")
        tui.press("Escape")
        tui.expect_records("user", "tool_use", *DECLINED)
        tui.expect_no_hook("Stop")
    with lab.step("approved, then killed with Esc", table=TABLE):
        tui.submit("Run it after all.", reply=Run(job.command))
        tui.approve()
        tui.expect_process(job.name)
        tui.press("Escape")
        tui.expect_process_gone(job.name)
        tui.expect_records(
            "user", "tool_use", "call-started", "tool_result+toolDenialKind", "user+interruptedMessageId"
        )
        tui.expect_no_hook("Stop")
        tui.save_screen("interrupted", state="idle")
    with lab.step("approved, and left to end", table=TABLE):
        tui.submit("Run it to its end.", reply=Run(job.command))
        tui.approve()
        job.finish()
        tui.expect_hook("PostToolUse")
        tui.expect_hook("Stop")
        tui.expect_records(
            "user",
            "tool_use",
            "call-started",
            "tool_result",
            "assistant",
            "stop_hook_summary",
            "turn_duration",
        )
        tui.expect_state("idle")
