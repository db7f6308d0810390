from tuilab import Fact, HttpError, Lab

fact = Fact(
    851,
    "After one HTTP 401, Mistral Vibe fails the next prompt without asking the model",
    agent="vibe",
    mechanism="""
    Vibe remembers that its key was refused. A driver that sends the prompt again after a passing fault, as it
    can with other agents, gets an error although the service would answer.
    """,
    not_measured=["Whether it tries the key again after some time."],
)


@fact.case
def next_prompt(lab: Lab) -> None:
    """The next prompt ends in an error, and no request is made for it."""
    tui = lab.launch()
    with lab.step("The request is refused", table="HTTP 401"):
        tui.submit("Say hello.", reply=HttpError("expired_login"))
        tui.expect_text("Invalid API key")
        tui.expect_state("idle")
        tui.await_steady()
    with lab.step("The next prompt", table="HTTP 401"):
        tui.paste("Say it again.")
        tui.expect_text("Say it again.")
        tui.press("Enter")
        tui.expect_text("credential was rejected")
        tui.expect_state("idle")
        tui.expect_no_request(during=1)
        tui.save_screen("key-refused", state="idle", quote=True)
