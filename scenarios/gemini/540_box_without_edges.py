from tuilab import Fact, Lab, Run

from ._turns import APPROVAL, PLACEHOLDER

fact = Fact(
    540,
    "Gemini CLI draws no edges around its box without true colour, or for a screen reader",
    agent="gemini",
    mechanism="""
    The edges are half blocks in a blended colour, which needs true colour. A detached tmux does not set
    `COLORTERM`, so on Node.js 20 they are missing there. Node.js 24 takes any tmux to have true colour.
    For a screen reader nothing is framed or indented, and the footer stands above the box.
    """,
)

FEW_COLOURS = {"COLORTERM": "", "FORCE_COLOR": "2"}


@fact.case(params={"layout": ["256-colours", "screen-reader"]})
def turn(lab: Lab, layout: str) -> None:
    """The box, an approval and a running command can still be told apart."""
    job = lab.job()
    tui = lab.launch("--screen-reader") if layout == "screen-reader" else lab.launch(env=FEW_COLOURS)
    with lab.step(f"It starts, in the layout {layout}"):
        tui.expect_text(PLACEHOLDER)
        tui.expect_no_text("▀▀▀▀▀▀▀▀", during=0.1)
        tui.save_screen(f"{layout}-idle", state="idle")
    with lab.step("The model asks to run a command", any_records=True):
        tui.submit("Run the job.", reply=Run(job.command))
        tui.expect_dialog("command", *APPROVAL)
        tui.save_screen(f"{layout}-command", state="dialog", kind="command", options=APPROVAL)
    with lab.step("It is approved", any_records=True):
        tui.approve()
        tui.expect_process(job.name)
        tui.expect_state("busy")
        tui.save_screen(f"{layout}-running", state="busy")
