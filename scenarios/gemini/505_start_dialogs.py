from tuilab import Fact, Lab

from ._turns import PLACEHOLDER

fact = Fact(
    505,
    "A first prompt in an untrusted folder makes Gemini CLI trust it",
    agent="gemini",
    mechanism="""
    The box can show for a moment before the trust dialog replaces it, and the title says `Ready` throughout.
    A driver that believes either sends its prompt into the dialog, where Enter picks `Trust folder`. It
    should wait until the screen has come to rest.
    """,
)

TRUST = ("Trust folder", "Trust parent folder", "Don't trust")
LOGIN = ("Sign in with Google", "Use Gemini API Key", "Vertex AI")


def trusted(lab: Lab) -> bool:
    path = lab.home / ".gemini/trustedFolders.json"
    return path.exists() and "TRUST_FOLDER" in path.read_text("utf-8")


@fact.case(race=3)
def box_first(lab: Lab) -> None:
    """The input box can show for a moment before the trust dialog replaces it."""
    tui = lab.launch(trusted=False, wait=False)
    first = tui.wait_for(lambda screen: tui.read(screen).state.replace("unknown", ""), "a first screen", 120)
    tui.expect_dialog("trust")
    lab.observe_rate("the box shows first", first == "idle")


@fact.case(answers="start")
def prompt(lab: Lab) -> None:
    """A prompt sent into the trust dialog is lost, and the folder is trusted from then on."""
    tui = lab.launch(trusted=False)
    tui.expect_dialog("trust", *TRUST)
    tui.expect_title("Ready")
    tui.save_screen("trust", state="dialog", kind="trust", options=TRUST, quote=True)
    with lab.step("A prompt and Enter"):
        tui.paste("list the files")
        tui.press("Enter")
        tui.expect_that("the folder is trusted", lambda: trusted(lab))
        tui.expect_text(PLACEHOLDER, timeout=120)
        tui.expect_records("user", among_others=True, timeout=120)
        tui.expect_state("idle", timeout=120)
        tui.expect_no_request()


@fact.case
def login(lab: Lab) -> None:
    """A key in the environment is not enough. With no method in the settings, two dialogs come first."""
    tui = lab.launch(dialog="login")
    tui.expect_dialog("login", *LOGIN)
    tui.save_screen("login", state="dialog", kind="login", options=LOGIN)
    with lab.step("Enter on `Use Gemini API Key`"):
        tui.press("Enter")
        tui.expect_dialog("key")
        tui.save_screen("api-key", state="dialog", kind="key")
