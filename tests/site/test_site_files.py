import json
import re
from html import unescape
from pathlib import Path
from urllib.parse import urlsplit

import jsonschema
import pytest
from click.testing import CliRunner
from site_books import MARKUP, large_book, make_lab, small_book

from tuilab.cli import main
from tuilab.report.document import Documents
from tuilab.report.site.folder import MANIFEST
from tuilab.report.site.pages import Site


@pytest.fixture(scope="module")
def site():
    return {name: content.decode() for name, content in Site(small_book(), ()).files().items()}


@pytest.fixture
def render(tmp_path, monkeypatch):
    monkeypatch.chdir(make_lab(tmp_path, small_book()))
    return lambda *more: CliRunner().invoke(main, ["render", "--html", "html", *more])


def words(text):
    return re.findall(r"[a-zA-Z]+", text)


def broken_links(folder):
    pages = {path.resolve(): path.read_text() for path in folder.rglob("*.html")}
    for path, page in pages.items():
        for link in set(re.findall(r'<\w+ [^>]*?(?:href|src)="([^"]*)"', page)):
            address, anchor = urlsplit(link).path, urlsplit(link).fragment
            target = (path.parent / address).resolve() if address else path
            if ":" not in link and (
                not target.is_file() or (anchor and f'id="{anchor}"' not in pages[target])
            ):
                yield path.name, link


def test_a_fact_page_says_what_its_document_says(site):
    book = small_book()
    document = Documents(book, ()).fact(book[0])
    article = re.search(r"(?s)<article>(.*)</article>", site["facts/001-ctrl-c-stops-a-turn.html"])[1]
    without_title = re.sub(r"\]\(.*?\)", "", document.partition("\n")[2])
    assert words(unescape(re.sub("<.*?>", " ", article))) == words(without_title)


def test_the_data_fits_its_schemas(site):
    index_schema, fact_schema = (json.loads(site[f"data/{name}.schema.json"]) for name in ("index", "fact"))
    index = json.loads(site["data/index.json"])
    jsonschema.validate(index, index_schema)
    for fact in index["facts"]:
        data = json.loads(site[fact["data"]])
        jsonschema.validate(data, fact_schema)
        assert all(stretch["page"] in site for stretch in fact["history"])
    data["results"][0]["outcome"] = "splendid"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, fact_schema)


def test_the_index_folds_releases_in_their_order(site):
    history = json.loads(site["data/index.json"])["facts"][0]["history"]
    assert [(one["os"], one["releases"]) for one in history] == [
        ("linux", ["1.8.0", "1.9.0"]),
        ("linux", ["1.10.0"]),
        ("macos", ["1.9.0"]),
    ]
    state = {"case": "interrupt", "aspect": "state", "where": "Ctrl+C", "before": "idle", "after": "busy"}
    assert history[1]["changes"][0] == state


def test_a_screen_that_differs_only_in_a_timer_is_shown_once(site):
    assert site["screens/alpha-after-1-interrupt.html"].count('class="screen"') == 2


def test_no_page_holds_markup_from_a_result(site):
    for page in (page for name, page in site.items() if name.endswith(".html")):
        assert MARKUP[:10] not in page and "<script>" not in page and 'href="javascript' not in page
        assert re.findall('<img src="(.*?)"', page.replace("../", "")) == ["icon.svg"]


def test_every_link_leads_somewhere(render):
    assert render().exit_code == 0
    assert list(broken_links(Path("html"))) == []


def test_outside_a_lab_it_shows_the_built_in_facts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["render", "--html", "."]).exit_code == 0
    assert "Task is still running" in next(tmp_path.glob("facts/037-ctrl*.html")).read_text()
    assert list(broken_links(tmp_path)) == []


def test_a_lab_with_no_results_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(make_lab(tmp_path, []))
    assert CliRunner().invoke(main, ["render", "--html", "html"]).exit_code == 0
    assert "No result has been accepted" in Path("html/index.html").read_text()


def test_a_second_render_changes_nothing(render):
    assert render("--check").exit_code == 1 and not Path("html").exists()
    render()
    assert " 0 files changed" in render().output
    assert render("--check").exit_code == 0


def test_it_removes_its_own_old_pages_and_no_other_file(render):
    render()
    stale, edited = Path("html/facts/002-alpha-1.8.0.html"), Path("html/data/facts/002.json")
    theirs = Path("html/facts/notes.html")
    assert stale.exists()
    for path in (edited, theirs):
        path.write_text("mine")
    Path("facts/results/002/fact.json").unlink()
    assert render().exit_code == 0
    assert not stale.exists()
    assert edited.read_text() == theirs.read_text() == "mine"


def test_a_manifest_cannot_name_a_file_outside_the_site(render):
    render()
    manifest = json.loads(Path("html", MANIFEST).read_text())
    Path("copy.css").write_bytes(Path("html/site.css").read_bytes())
    Path("html", MANIFEST).write_text(json.dumps(manifest | {"../copy.css": manifest["site.css"]}))
    assert render().exit_code == 0
    assert Path("copy.css").exists()


def test_it_overwrites_another_sites_page_only_by_force(render):
    Path("html").mkdir()
    Path("html/index.html").write_text("mine")
    refused = render()
    assert refused.exit_code == 2 and "index.html is not tuilab's" in refused.output
    assert [path.read_text() for path in Path("html").iterdir()] == ["mine"]
    assert render("--force").exit_code == 0


def test_it_overwrites_a_hand_edit_only_by_force(render):
    render()
    Path("html/index.html").write_text("mine")
    refused = render()
    assert refused.exit_code == 2 and "edited by hand" in refused.output
    assert Path("html/index.html").read_text() == "mine"
    assert render("--force").exit_code == 0


@pytest.mark.soak
def test_300_facts_by_50_releases_make_a_small_first_page():
    site = Site(large_book(300, 50), ()).files()
    assert site["index.html"].count(b"<tr data-item") == 300
    assert len(site["index.html"]) < 500_000
