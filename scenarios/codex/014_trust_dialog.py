from tuilab import Fact, Lab

from ._turns import ASKING, EMPTY_BOX

fact = Fact(
    14,
    "Codex's trust dialog swallows the first prompt, and its Enter grants the trust",
    agent="codex",
    method="The folder was a Git repository that Codex had not seen, except where it says otherwise.",
    mechanism="""
    Trust is the selected option, and is saved in `config.toml`. To start with no dialog, put
    `trust_level = "trusted"` under `[projects."<folder>"]` there.
    """,
)

ANSWERS = "Keys on the trust dialog"


@fact.case(smoke=True, answers="start")
def prompt(lab: Lab) -> None:
    """A prompt pasted into the trust dialog is lost, and the folder is trusted from then on."""
    tui = lab.launch(*ASKING, trusted=False)
    tui.save_screen("trust", state="dialog", kind="trust", quote=True)
    with lab.step("A pasted prompt and Enter", table=ANSWERS):
        tui.paste("Say hello.")
        tui.press("Enter")
        tui.expect_state("idle")
        tui.expect_text(EMPTY_BOX, says="with an empty box")
        # A prompt that was only held back would be sent once the session has started.
        tui.expect_title("work", says="Codex finishes starting")
        tui.expect_no_request()
        settings = lab.home / ".codex/config.toml"
        tui.expect_that("the trust is saved", lambda: 'trust_level = "trusted"' in settings.read_text())


@fact.case(params={"key": ["1", "2"]})
def digit(lab: Lab, key: str) -> None:
    """What a digit does differs between releases. `2` never grants the trust."""
    tui = lab.launch(*ASKING, trusted=False)
    lab.observe("the option", label := tui.reading.options[int(key) - 1].label)
    with lab.step(f"`{key}` ({label})", table=ANSWERS, no_effect=key == "1"):
        tui.press(key)
        tui.await_steady()
        trusted = 'trust_level = "trusted"' in (lab.home / ".codex/config.toml").read_text()
        lab.observe("the folder is trusted", trusted, otherwise="the folder stays untrusted")
        assert key == "1" or not trusted
        if not tui.running:
            assert tui.expect_exit() == 0
        elif key == "2":
            tui.expect_dialog("agents")
            tui.save_screen("agents", state="dialog", kind="agents")


@fact.case
def plain_folder(lab: Lab) -> None:
    """Whether an empty folder outside Git is asked about differs too."""
    tui = lab.launch(*ASKING, settings={"projects": None}, wait=False)
    with lab.step("A start in an empty folder"):
        tui.wait_for(lambda screen: screen.title or tui.read(screen).kind, "the start", timeout=60)
        tui.await_steady(0.5)
        lab.observe("Codex asks", tui.reading.kind == "trust", otherwise="Codex does not ask")
