import json
import os
import shutil

import pytest


@pytest.fixture(scope="session")
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver:
        pytest.skip("the web pages are tested in Chromium; install chromium and chromium-driver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    quiet = "disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "no-first-run"
    for flag in ("headless", "disable-gpu", "window-size=1280,900", *quiet):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as root it won't start otherwise
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def browser(chromium, tmp_path):
    """It saves files to tmp_path. The test fails if a page has a script error or asks for anything but itself."""
    chromium.get("about:blank")
    chromium.get_log("browser"), chromium.get_log("performance")
    chromium.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    yield chromium
    assert [entry["message"] for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"] == []
    events = [json.loads(entry["message"])["message"] for entry in chromium.get_log("performance")]
    requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    fetched = [each for each in requests if not each["request"]["url"].startswith(("data:", "blob:"))]
    assert fetched, "not even the page itself was seen"
    assert all(each["type"] == "Document" and each["request"]["url"].startswith("file:") for each in fetched)
