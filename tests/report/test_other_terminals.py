"""A terminal is told in full only where it differs."""

from samples import entry, result, step

from tuilab.report.document import Documents


def measured(terminal, state="idle", **fields):
    steps = [step("Esc", table="Keys", state=state), step("Tab", table="Keys")]
    return result(steps=steps, terminal=terminal, **fields)


def pages(*results):
    one = entry(*results, agent="")
    documents = Documents([one], ())
    return documents.fact(one), documents.agents()


def test_a_terminal_that_differs_gets_a_row_and_one_that_does_not_a_sentence():
    document, table = pages(measured("tmux"), measured("detached"), measured("pty", state="busy"))
    assert "| Fake 1.0.0 | idle | idle |\n| Fake 1.0.0 in `pty` | busy | " in table
    assert "detached" not in table
    assert "Fake 1.0.0 behaves the same in `detached`." in document
    assert "Fake 1.0.0, from `tmux` to `pty`:" in document
    assert document.count("The agent ran") == 1


def test_a_claim_that_fails_only_in_another_terminal_is_in_the_table():
    _, table = pages(measured("tmux"), measured("pty", outcome="known-fault", failed_at="Tab"))
    assert "it went wrong" in table.split("in `pty` |")[1]


def test_sameness_is_said_only_of_the_cases_that_were_run():
    document, _ = pages(measured("tmux"), measured("tmux", case="other"), measured("pty"))
    assert "the same in `pty` (where 1 of the 2 cases were run)" in document


def test_a_release_that_was_measured_in_one_terminal_is_not_compared():
    document, table = pages(measured("tmux"), measured("pty", state="busy", release="2.0.0"))
    assert "## Other terminals" not in document
    assert "on a bare pseudo-terminal" in document
    assert "in `pty`" not in table
