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
    assert [cells[2:4] for cells in rows] == [["type", "runs"], ["none", "runs"]]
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
    assert "| 0.9.0 | unsupported | no daemon |\n| 1.8.0 to 1.9.0 (2 measured) | holds |" in text
    assert 'From 1.9.0 to 1.10.0:\n\n- `case`: observation of “row”: `"old"` → `"new"`' in text


def test_an_os_and_a_real_model_are_listed_until_they_have_a_result():
    assert "- A real model.\n- macOS and Windows." in page(entry(result()))
    text = page(entry(result(), result(os="macos", model="real")))
    assert text.endswith("## Not measured\n\n- Windows.")
    assert "The model was scripted." in text and "The model was the real service." in text


def test_the_odd_agent_stands_out():
    states = {"a": "idle", "b": "idle", "c": "exited"}
    results = [
        result(agent=name, steps=[step("Esc", table="Keys", state=state)]) for name, state in states.items()
    ]
    assert "| Esc | idle | idle | **exited** |" in Documents([entry(*results, agent=None)], ()).agents()


def test_a_rate_stands_in_the_cell_of_its_cases_last_step():
    steps = [step("first", table="Keys"), step("last", table="Keys")]
    results = [result(agent=name, steps=steps, rates={"sent": (1, 3)}) for name in "ab"]
    table = Documents([entry(*results, agent=None)], ()).agents()
    assert "| first | idle | idle |" in table and "| last | idle; sent: 1 of 3 |" in table


def test_two_different_screens_under_one_name_are_an_error():
    def book(second):
        return [entry(result(screens=[screen("one")]), result(case="other", screens=[screen(second)]))]

    assert screen_files(book("one"))["fake/screen-v1-0-0.txt"] == b"one\n"
    with pytest.raises(UsageError, match="two different screens are named fake/screen-v1-0-0"):
        screen_files(book("two"))
