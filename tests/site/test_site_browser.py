"""The site in Chromium, from disk."""

import pytest
from picture import chromium
from playwright.sync_api import expect
from prepare import find
from site_books import MARKUP, small_book

from tuilab.report.site.folder import changes_in
from tuilab.report.site.pages import Site

pytestmark = pytest.mark.skipif(not find("chromium"), reason="there is no Chromium on PATH")

# As long as Playwright waits for everything else: a busy machine loads a page slowly.
expect.set_options(timeout=30_000)

FACT = "facts/001-ctrl-c-stops-a-turn.html"
CHANGE = "changes/alpha-1.10.0.html"
COMPARE = "compare/alpha.html"
OVERVIEWS = ["index", "how-to", "agents/alpha", "agents", "changes", "screens", "terms", "data"]
PAGES = [*(f"{name}.html" for name in OVERVIEWS), FACT, CHANGE, COMPARE]
LOWEST_CONTRAST = """() => {
  const paint = document.createElement("canvas").getContext("2d");
  const light = (colour) => {
    paint.fillStyle = colour;
    paint.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((one) => (one / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const ground = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? ground(node.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("body *:not(.screen *)")].map((node) => {
    const ratio = light(getComputedStyle(node).color) / light(ground(node));
    return node.matches(".screen") ? 21 : Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    changes_in(folder, Site(small_book(), ()).files()).apply(folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, folder):
    """Opens a page. The test fails if one logs an error, or asks for anything outside the site."""
    complaints = []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda one: one.url.startswith(folder.as_uri()) or complaints.append(one.url))

        def visit(address):
            page.goto((folder / address).as_uri())
            return page

        yield visit
    assert complaints == []


def test_the_table_filters_by_words_and_outcome(visit):
    page = visit("index.html")
    numbers = page.locator("tbody tr:visible .number")
    page.get_by_label("Filter").fill("ESC alpha")
    expect(numbers).to_have_text(["002"])
    expect(page.get_by_role("heading", name="Beta")).to_be_hidden()
    page.get_by_label("Filter").fill("nothing like it")
    expect(page.locator("output")).to_have_text("Nothing matches")
    page.get_by_label("Filter").fill("")
    page.get_by_label("Outcome").select_option("differs")
    expect(numbers).to_have_text(["002"])


def test_search_reads_bodies_knows_a_keys_spellings_and_survives_back(visit):
    page = visit("index.html")
    numbers = page.locator("tbody tr:visible .number")
    for query, found in (("escape closes", ["002"]), ("C-c stays open", ["002"]), ("aborted beta", ["101"])):
        page.get_by_label("Filter").fill(query)
        expect(numbers).to_have_text(found)
    numbers.click()
    expect(page.locator("h1")).to_contain_text("101")
    page.go_back()
    expect(numbers).to_have_text(["101"])
    assert page.url.endswith("index.html?q=aborted+beta")


def test_two_chosen_releases_are_compared_directly(visit):
    page = visit(COMPARE)
    change = page.locator("li:visible", has_text="“Ctrl+C” now ends in busy, not idle")
    expect(change).to_have_count(1)
    page.get_by_label("From").select_option("1.8.0")
    page.get_by_label("To", exact=False).last.select_option("1.9.0")
    page.reload()
    expect(page.locator("output")).to_contain_text("Changes from 1.8.0 to 1.9.0: none.")


def test_a_step_has_a_link_and_a_wide_screen_says_that_it_scrolls(visit, folder):
    page = visit(next(folder.glob("facts/102-img*")).relative_to(folder))
    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_label("Link to this step").click()
    screen = page.locator(".step:target .screen")
    expect(screen).to_have_class("screen more")
    expect(screen.locator("pre")).to_have_css("font-size", "11px")


def test_outcomes_differ_by_sign_and_word(visit):
    cells = visit("index.html").locator("tr", has_text="Esc closes").locator("td")
    expect(cells).to_have_text(["≠differsΔ", "·", "⊘unsupported"])


def test_the_keyboard_alone_reaches_a_fact(visit):
    page = visit("index.html")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_in_viewport()
    page.keyboard.press("/")
    page.keyboard.type("002")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("002 Not so on Alpha 1.10.0: Esc closes a dialog")


def test_a_step_has_its_key_records_and_screen_in_colour(visit):
    page = visit("index.html")
    page.get_by_role("link", name="holds on 1.8.0 to 1.9.0").first.click()
    step = page.locator(".step")
    expect(step.locator("kbd")).to_have_text("Ctrl+C")
    expect(step).to_contain_text("aborted")
    expect(step.get_by_text("Banner")).to_have_css("color", "rgb(255, 100, 0)")
    expect(step.get_by_text("Banner")).to_have_css("font-weight", "700")
    expect(step.get_by_text("reversed")).to_have_css("background-color", "rgb(217, 222, 230)")


def test_the_conditions_are_folded_and_the_findings_are_not(visit):
    page = visit(FACT)
    expect(page.get_by_text("It stops.")).to_be_visible()
    conditions = page.get_by_text("The model was scripted.").first
    expect(conditions).to_be_hidden()
    page.get_by_role("link", name="Measured", exact=True).click()
    expect(conditions).to_be_visible()


def test_wide_characters_keep_their_columns(visit):
    screen = visit(FACT).locator(".screen pre")
    first, second = screen.evaluate("""(pre) => [...pre.childNodes].flatMap((node) =>
      [...(node.data ?? "").matchAll(/[|]/g)].map(({index}) => {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + 1);
        return range.getBoundingClientRect().x;
      }))""")
    assert first == pytest.approx(second, abs=1)


def test_a_cell_of_the_keys_opens_its_step(visit):
    page = visit("agents.html")
    odd = page.locator(".key", has_text="F7").locator(".stands-out")
    expect(odd).to_have_text("exited Gamma")
    odd.get_by_role("link").click()
    expect(page.locator(".step:target")).to_be_in_viewport()
    expect(page.locator(".step:target")).to_contain_text("it is exited")


def test_a_change_has_its_screens_side_by_side(visit):
    page = visit("changes.html")
    page.get_by_role("link", name="1.10.0").first.click()
    page.get_by_label("Filter").fill("001 ends in busy")
    figures = page.locator("figure:visible")
    expect(figures).to_have_count(2)
    page.wait_for_load_state()
    before, after = figures.all()
    expect(before.locator("mark")).to_have_text(["it is idle"])
    expect(after.locator("mark")).to_have_text(["it is busy"])
    left, right = before.bounding_box(), after.bounding_box()
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]


def test_the_gallery_filters_by_state_and_by_a_screens_own_text(visit):
    page = visit("screens.html")
    page.get_by_label("State").select_option("exited")
    expect(page.locator("figure:visible")).to_have_count(13)
    page.get_by_label("State").select_option("")
    page.get_by_label("Filter").fill("onerror banner")
    expect(page.locator("figure:visible")).to_have_count(1)


def test_text_stays_text(visit, folder):
    page = visit(next(folder.glob("facts/102-img*")).relative_to(folder))
    for part in ("h1", "article", ".case h4", ".step h5", ".step .screen"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("main img, main script")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pages_are_legible_and_fit_a_phone(visit, scheme):
    page = visit("index.html")
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator("body")).to_have_css(
        "color", "rgb(28, 33, 39)" if scheme == "light" else "rgb(227, 231, 237)"
    )
    for address in PAGES:
        visit(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5, address
