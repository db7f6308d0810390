"""Photographs the site for the README: `picture.py SITE FOLDER`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright
from prepare import find

WIDTH = 1180
MARGIN = 20


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=find("chromium"), args=quiet)


def photograph(page: Page, first: str, last: str, path: Path) -> None:
    """From the top of one element to the bottom of another."""
    top, bottom = (page.locator(selector).first.bounding_box() for selector in (first, last))
    assert top and bottom
    start, end = top["y"] - MARGIN, bottom["y"] + bottom["height"] + MARGIN / 2
    page.screenshot(
        path=path, full_page=True, clip={"x": 0, "y": start, "width": WIDTH, "height": end - start}
    )
    print(f"wrote {path}")


def main(site: Path, folder: Path) -> None:
    if 'id="fact-101"' not in (site / "agents.html").read_text("utf-8"):
        sys.exit("The picture shows fact 101, which has no accepted result: tuilab run 101 && tuilab accept")
    with chromium() as browser:
        for scheme in ("light", "dark"):
            page = browser.new_page(
                viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5, color_scheme=scheme
            )
            page.goto((site / "agents.html").resolve().as_uri())
            page.locator(".filter input").fill("101 while")
            tables = "#fact-101 .card:visible"
            photograph(page, "#fact-101 h2", f"{tables} >> nth=-1", folder / f"keys-{scheme}.png")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
