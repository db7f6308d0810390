from pathlib import Path

from tuilab import Fact, Lab, Say

from ._any_agent import have_a_turn, observe_hooks

fact = Fact(
    127,
    "Clearing the conversation moves an agent's records to a new file, and resuming may not",
    method="""
    After one turn the conversation was cleared with the agent's slash command, or the terminal was closed
    and the agent started again with its flags to resume the last session. One more turn followed.
    opencode keeps all sessions in one database. Mistral Vibe begins a new file with each turn, so its
    session's folder counts as the file.
    """,
    mechanism="""
    A driver that follows the file which it found at the start sees nothing of the turns after a clear, and
    waits for ever. It has to look for the newest file again, or take the path from a hook.
    """,
)


def records_by_file(lab: Lab) -> dict[Path, list[str]]:
    return lab.session.adapter.records(lab.home).new_by_file()


def observe_files(lab: Lab, before: dict[Path, list[str]]) -> None:
    now = records_by_file(lab)
    assert now.keys() >= before.keys(), "the old file is gone"
    assert now != before, "the turn left no record"
    lab.observe("a new file", now.keys() != before.keys(), otherwise="the same file")


@fact.case
def clear(lab: Lab) -> None:
    """The old answer leaves the screen, and its file stays."""
    command = lab.way_to("clear")
    tui = lab.launch(hooks=lab.hook_events)
    have_a_turn(tui, "Say hello.", Say("The first answer."))
    tui.await_steady()
    before = records_by_file(lab)
    with lab.step("Cleared", table="The next turn", any_records=True):
        tui.submit(command)
        tui.expect_gone("The first answer.")
        tui.await_steady()
        have_a_turn(tui, "Say goodbye.", Say("The second answer."))
        tui.await_steady()
        observe_files(lab, before)
        observe_hooks(lab, tui)


@fact.case
def resume(lab: Lab) -> None:
    """The old answer is on the screen again, and its file stays."""
    flags = lab.way_to("resume")
    first = lab.launch()
    have_a_turn(first, "Say hello.", Say("The first answer."))
    first.await_steady()
    first.hang_up()
    first.await_steady()
    before = records_by_file(lab)
    tui = lab.launch(*flags)
    with lab.step("Resumed", table="The next turn", any_records=True):
        tui.expect_text("The first answer.")
        have_a_turn(tui, "Say goodbye.", Say("The second answer."))
        tui.await_steady()
        observe_files(lab, before)
