from contextlib import suppress

from tuilab import Fact, Lab, ProgramExited

fact = Fact(
    104,
    "A prompt sent into an open approval is not sent, and its Enter may answer the approval",
    mechanism="""
    In most agents the dialog has the keyboard. It drops the text, or takes some letters as shortcuts, and
    Enter confirms whichever option is then selected. A driver must look for a dialog before it sends a
    prompt, as tuilab's `submit` does.
    """,
)

PROMPT = "list the files"


@fact.case(params={"how": ["typed", "pasted"]})
def prompt(lab: Lab, how: str) -> None:
    """The prompt does not reach the model, though an agent may queue it until the approval is answered.
    Where Enter goes to a preselected "yes", the command runs.
    """
    scene = lab.reach("approval")
    # Only its end is looked for, since a dialog may take the first letters and let the rest through.
    tui, prompt = scene.tui, scene.tui.script("the files")
    with lab.step(f"{how}, then Enter", table=f"`{PROMPT}` into an approval", no_effect=True):
        with suppress(ProgramExited):
            (tui.type if how == "typed" else tui.paste)(PROMPT)
            tui.press("Enter")
        scene.observe()
        assert not prompt.seen


@fact.case
def enter(lab: Lab) -> None:
    """Enter by itself answers the approval, with whichever option is selected at first."""
    scene = lab.reach("approval")
    with lab.step("Enter", table="With no prompt, on a command approval"):
        scene.tui.press("Enter")
        scene.tui.expect_state("idle", timeout=60)
        scene.observe()
