import os
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from samples import entry, result, screen, step

from tuilab.errors import UsageError
from tuilab.report import ci, console
from tuilab.report.document import Documents
from tuilab.report.screens import screen_files
from tuilab.results.result import Failure
from tuilab.results.steps import Act

AWKWARD = st.lists(
    st.sampled_from(
        ["|", "`", "``", "\\", "<script>", "[red]", "](x)", "*", "_", "\n", "\x1b[2J", "a", " ", "&lt;"]
    ),
    min_size=1,
    max_size=8,
).map("".join)


def page(one, *others):
    return Documents([one, *others], ()).fact(one)


def parsed(markdown):
    return ElementTree.fromstring(f"<page>{MarkdownIt('commonmark').enable('table').render(markdown)}</page>")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(AWKWARD)
def test_no_text_breaks_a_table_or_becomes_markup(text):
    row = step(
        f"key {text}",
        ["type"],
        table="Keys",
        events=[Act("expect_text", [text])],
        observed={f"o{text}": text},
    )
    one = result(steps=[row, step("last", table="Keys")], screens=[screen(text, excerpt=text)])
    document = parsed(page(entry(one, title=f"t {text}")))
    rows = [["".join(cell.itertext()) for cell in tr] for tr in document.iterfind(".//tbody/tr")]
    assert [(len(cells), cells[2]) for cells in rows] == [(4, "type"), (4, "none")]
    assert {element.tag for element in document.find(".//tbody").iter()} <= {"tbody", "tr", "td", "code"}
    assert [heading.text for heading in document.iter("h2")][-2:] == ["Screens", "Not measured"]
    assert document.find(".//script") is None


def test_screen_text_in_a_table_reads_back_as_it_was():
    text = "a | `b` <i> *c* &lt;"
    document = parsed(page(entry(result(steps=[step(table="Keys", events=[Act("expect_text", [text])])]))))
    assert document.find(".//td/code").text == text


@pytest.mark.parametrize("name", ["#", "## a", ">", "+", "- a", "---", "1.", "2) a", "&lt;", "a & b"])
def test_a_steps_name_reads_back_as_it_was(name):
    document = parsed(page(entry(result(steps=[step(name)]))))
    assert document.find(".//ol/li/ul/li").text.startswith(f"{name} → ")


def test_prose_keeps_its_code_and_has_no_html():
    text = "a ` tick\n<script>alert(1)</script> and ` another\n\n```py\na < b\n\nc\n```"
    document = parsed(page(entry(result(), mechanism=text)))
    assert document.find(".//script") is None
    assert document.find(".//pre/code").text == "a < b\n\nc\n"


def test_indented_code_in_prose_stays_as_it_is():
    text = "Run:\n\n    sort < in\n\n    echo `fact 9`<script>\n\nThen <b>\n    <script> goes on."
    document = parsed(page(entry(result(), mechanism=text)))
    assert document.find(".//script") is None
    assert document.find(".//pre/code").text == "sort < in\n\necho `fact 9`<script>\n"


def test_junit_holds_any_text(tmp_path):
    text = "]]> <a> & \x1b[2J \ufffe"
    ci.write_junit(
        tmp_path / "junit.xml", [result("fails", case=text, failure=Failure(text, step=text))], False
    )
    assert "]]> <a> & \\x1b[2J" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text


def test_control_characters_never_reach_the_console():
    failed = result(
        "fails", failure=Failure("\x1b]0;title\x07", step="\x1b[2J", capture=screen("\x9b1m").capture)
    )
    assert not set("\x1b\x07\x9b") & set(console.headline(failed) + console.details(failed))


def test_a_reference_is_a_link_and_a_missing_one_is_an_error():
    citing, cited = (
        entry(result(), mechanism="See fact 4, not `fact 5`."),
        entry(result(), number="004", title="Other"),
    )
    assert "fact [004](004-other.md), not `fact 5`" in page(citing, cited)
    with pytest.raises(UsageError, match="cites fact 004, which does not exist"):
        page(citing)


def test_equal_neighbours_fold_into_ranges():
    results = [
        result(release=f"1.{minor}.0", observed={"row": "old" if minor < 10 else "new"})
        for minor in (8, 9, 10, 11)
    ]
    text = page(entry(*results, result("unsupported", "0.9.0", reason="no daemon")))
    assert "| 0.9.0 | unsupported | No daemon. |\n| 1.8.0 to 1.9.0 (2 measured) | holds |" in text
    assert "From 1.9.0 to 1.10.0:\n\n- `case`: row: `old` → `new`." in text


def test_an_os_and_a_real_model_are_listed_until_they_have_a_result():
    assert "- A real model.\n- macOS and Windows." in page(entry(result()))
    text = page(entry(result(), result(os="macos", model="real")))
    assert text.endswith("## Not measured\n\n- Windows.")
    assert "The model was scripted." in text and "The model was the real service." in text


def across(*states):
    results = [
        result(agent=f"a{n:02}", agent_title=f"A{n}", steps=[step("Esc", table="Keys", state=state)])
        for n, state in enumerate(states)
    ]
    return Documents([entry(*results, agent=None)], ()).agents()


def test_an_agent_is_bold_only_against_a_majority():
    assert "| A1 1.0.0 | idle |\n| A2 1.0.0 | **exited** |" in across("idle", "idle", "exited")
    assert "| **" not in across("idle", "idle", "busy", "busy", "exited")


def test_eleven_agents_make_a_table_longer_and_no_wider():
    rows = parsed(across(*["idle"] * 11)).findall(".//tbody/tr")
    assert [len(row) for row in rows] == [2] * 11


def test_a_rate_stands_in_the_cell_of_its_cases_last_step():
    steps = [step("first", table="Keys"), step("last", table="Keys")]
    results = [result(agent=name, steps=steps, rates={"sent": (1, 3)}) for name in "ab"]
    assert "| idle | idle; sent in 1 of 3 trials |" in Documents([entry(*results, agent=None)], ()).agents()


def test_a_document_does_not_open_with_what_is_false_of_its_release():
    differing = result("known-fault", failed_at="Ctrl+C", steps=[step("Ctrl+C")], reason="It has no dialog.")
    text = page(entry(differing))
    assert text.startswith("# 900. Not so on Fake 1.0.0: A fact")
    assert "1. **Not so on Fake 1.0.0.** It has no dialog.\n\n   The scenario expects this: A claim." in text
    assert "fault" not in text
    assert page(entry(differing, result(case="other"))).startswith("# 900. Fake 1.0.0 passes only 1 of the 2")


def test_what_a_known_fault_cuts_off_is_not_measured_until_it_is_fixed():
    steps = [step("Ctrl+C", known_fault="It is swallowed.")]
    faulty = page(entry(result("known-fault", failed_at="Ctrl+C", steps=steps, reason="It is swallowed.")))
    assert "**A known fault of Fake 1.0.0.**" in faulty and "- What follows “Ctrl+C”" in faulty
    assert "What follows" not in page(entry(result("fixed", steps=steps)))


def test_a_release_that_was_not_measured_is_neither_a_change_nor_a_measurement():
    text = page(entry(result(), result("not measured", "2.0.0", reason="its code has changed")))
    assert "- `case` on Fake 2.0.0: its code has changed." in text
    assert "From 1.0.0" not in text and "2027-01-02, Fake 1.0.0" in text


def test_a_document_names_its_terminal_and_a_heading_only_an_unusual_one():
    assert "in a private tmux 3.3a server" in page(entry(result()))
    assert "on a bare pseudo-terminal" in page(entry(result(terminal="pty")))
    text = page(entry(result(terminal="detached"), result(terminal="pty"), result(os="macos")))
    assert "### Fake, macOS\n" in text and "### Fake, Linux, pty\n" in text


def test_no_section_is_empty():
    assert "## Screens" not in page(entry(result()))


def test_two_different_screens_under_one_name_are_an_error():
    def book(second):
        return [entry(result(screens=[screen("one")]), result(case="other", screens=[screen(second)]))]

    assert screen_files(book("one"))["fake/screen-v1-0-0.txt"] == b"one\n"
    with pytest.raises(UsageError, match="two different screens are named fake/screen-v1-0-0"):
        screen_files(book("two"))


def test_a_report_goes_through_a_link_or_a_pipe_and_replaces_neither(tmp_path):
    link, pipe = tmp_path / "link.xml", tmp_path / "pipe"
    link.symlink_to("real.xml")
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        for path in (link, pipe):
            ci.write_junit(path, [result()], strict=False)
        assert link.is_symlink() and pipe.is_fifo()
        assert reader.read() == (tmp_path / "real.xml").read_bytes() != b""
