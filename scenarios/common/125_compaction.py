from tuilab import Fact, Hold, Lab, Say

from ._any_agent import have_a_turn, interrupt, observe_hooks

FULL = 2_000_000

fact = Fact(
    125,
    "Compaction keeps an agent busy outside any turn, and can come before a prompt is sent on",
    method=f"""
    The request for the summary was held open. For the automatic case, an answer reported a context of
    {FULL:,} tokens, and one more prompt followed. opencode was told no limit for its model.
    """,
    mechanism="""
    A summary is a request to the model like any other, and takes as long. The hooks for the start and the end
    of a turn do not frame it, so a driver that waits for them either hangs or sends too early.
    """,
)

# Long enough for a summary to be shorter.
STORY = "".join(f"Line {number} of a long answer.\n\n" for number in range(200)) + "The end."
# An agent may work out what it has saved from the size of the request for the summary.
STORY_TOKENS = 2_000
SUMMARY = "<summary>A story was told.</summary>"


@fact.case
def by_hand(lab: Lab) -> None:
    """The agent's slash command asks the model for a summary, and the agent is idle once it has one."""
    command = lab.way_to("compact")
    tui = lab.launch(hooks=lab.hook_events)
    have_a_turn(tui, "Tell a story.", Say(STORY, input_tokens=STORY_TOKENS))
    summary = Hold(SUMMARY, input_tokens=STORY_TOKENS)
    with lab.step("The command", table="Compaction by hand", any_records=True):
        tui.submit(command, reply=summary)
        tui.await_steady()
        tui.expect_state("busy")
        observe_hooks(lab, tui)
        tui.save_screen("scripted-compaction", state="busy")
    with lab.step("The summary is complete", table="Compaction by hand", any_records=True):
        summary.release()
        tui.expect_state("idle")
        tui.await_steady()
        observe_hooks(lab, tui)


@fact.case
def interrupted(lab: Lab) -> None:
    """The agent's key for an interrupt was pressed while the summary streamed."""
    command = lab.way_to("compact")
    tui = lab.launch()
    have_a_turn(tui, "Tell a story.", Say(STORY))
    summary = Hold(SUMMARY, input_tokens=STORY_TOKENS)
    tui.submit(command, reply=summary)
    tui.await_steady()
    with lab.step("An interrupt", table="Compaction by hand", any_records=True, no_effect=True):
        interrupt(lab, tui)
        tui.await_steady()
        lab.observe("request closed", summary.dropped.is_set(), otherwise="request still open")


@fact.case
def automatic(lab: Lab) -> None:
    """With a full context, the next prompt is still answered, after a compaction or without one."""
    summary = lab.compaction(Say(SUMMARY, input_tokens=FULL))
    tui = lab.launch(hooks=lab.hook_events)
    have_a_turn(tui, "Say hello.", Say("Hello."))
    with lab.step("The next prompt", table="With a full context", any_records=True):
        have_a_turn(tui, "Tell a story.", Say(STORY, input_tokens=FULL))
        tui.await_steady()
        unasked = summary.asked > 0
        tui.submit("Say goodbye.", reply=Say("Goodbye."))
        tui.expect_text("Goodbye.")
        tui.expect_state("idle")
        tui.await_steady()
        when = "as the turn ended" if unasked else "before the next prompt" if summary.asked else False
        lab.observe("compacted", when, otherwise="not compacted")
        observe_hooks(lab, tui)
