"""A lesson as one web page: its size, the time to write it, and the time from a flip to the screen's new layout."""

import statistics
import time

import pytest

from explorer.runtime import paths
from explorer.words import duration
from explorer.workspace.tour import TOURS
from tests.benchmarks.test_commands import timed
from tests.web.conftest import browser, chromium  # noqa: F401
from tests.web.test_page import visit

FLIPS = """return Array.from({length: 40}, (_, k) => {
  const switches = document.querySelectorAll("[role=switch]"), start = performance.now();
  switches[k % switches.length].click();
  document.body.getBoundingClientRect();
  return (performance.now() - start) / 1000;
})"""


@pytest.mark.parametrize("name", ["housing", *TOURS])
def test_a_page_is_small_and_quick(name, browser, tmp_path, report):  # noqa: F811
    source, path = paths.RESOURCES / "tours" / f"{name}.lesson" if name in TOURS else name, tmp_path / "page.html"
    seconds, _ = timed("export", source, "--view", "page", "-o", path)
    start = time.perf_counter()
    visit(browser, path)
    opening = time.perf_counter() - start
    browser.find_element("id", "page-overview").click()
    flips, megabytes = browser.execute_script(FLIPS), path.stat().st_size / 1e6
    report(
        f"{name}'s page: {megabytes:.2f} MB, written in {duration(seconds)}, opened in {duration(opening)}; "
        f"a flip takes {duration(statistics.median(flips))}, and at most {duration(max(flips))}"
    )
    assert megabytes < 3 and seconds < 10 and max(flips) < 0.05
