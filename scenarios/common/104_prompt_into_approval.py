from contextlib import suppress

from tuilab import Fact, Lab, ProgramExited

fact = Fact(
    104,
    "A prompt sent into an open approval is lost, and its Enter answers the approval",
    mechanism="""
    The dialog has the keyboard. It drops the text, or takes some letters as shortcuts, and Enter confirms
    whichever option is then selected. A driver must look for a dialog before it sends a prompt, as
    tuilab's `submit` does.
    """,
)

PROMPT = "list the files"


@fact.case(params={"how": ["typed", "pasted"]})
def prompt(lab: Lab, how: str) -> None:
    """The prompt never reaches the model. Where "yes" is preselected, the command runs."""
    scene = lab.reach("approval")
    tui, prompt = scene.tui, scene.tui.script(PROMPT)
    with lab.step(f"{how}, then Enter", table=f"`{PROMPT}` into an approval"):
        with suppress(ProgramExited):
            (tui.type if how == "typed" else tui.paste)(PROMPT)
            tui.press("Enter")
        scene.observe()
        assert prompt.asked == 0
