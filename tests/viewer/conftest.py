import itertools

import pytest

import oldbones
from oldbones.viewer.page import carries_three

from support import outside
from support.browser import FLAGS, Tab


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not carries_three():
        pytest.skip("three.js is not bundled: install npm, then oldbones again")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=outside.chromium(), args=FLAGS)


@pytest.fixture
def open_tab(browser, tmp_path):
    """Open a URL, or the page of a source. The test fails if the page logs an error or asks for anything outside."""
    tabs, numbers = [], itertools.count()

    def open_(source, width=860, height=480):
        if not str(source).startswith("http://"):
            source = oldbones.view(source, tmp_path / f"{next(numbers)}.html").outputs[0].as_uri()
        tabs.append(Tab(browser.new_page(viewport={"width": width, "height": height}), source))
        return tabs[-1]

    yield open_
    for tab in tabs:
        tab.page.close()
    assert [complaint for tab in tabs for complaint in tab.complaints] == []
