"""A sheet's page, filled in by a real browser."""

import random
import re
from pathlib import Path

from explorer.teaching.homework.plan import PARTS
from explorer.teaching.homework.spelling import plain
from tests.export.test_marking import MARKED, cnf_of, right_answers
from tests.gui.driver import wait_until
from tests.test_cli import ask


def test_a_filled_in_sheet_survives_a_reload_and_gets_full_marks(qapp, browser, tmp_path):
    title, question = '</script><b>"Week" 4', "Why <img src=x>?"
    options = "--count", 2, "--ask", ",".join(list(PARTS)[1:]), "--title", title, "--question", question
    first, second = ask("exercises", "-o", tmp_path / "set", "--seed", 4, *options)["exercises"]
    answers, rng = right_answers(second, 2), random.Random(0)

    def fields():
        return browser.find_elements("css selector", "[data-key]")

    browser.get(Path(second["page"]).as_uri())
    text = browser.find_element("tag name", "body").text
    assert title in text
    assert question in text
    assert not re.search(r"label is \d|seed|\d/\d", text.replace("such as -1/6", ""))
    assert all(field.accessible_name for field in fields())
    for field in fields():
        key, item = field.get_attribute("data-key"), field.get_attribute("data-item")
        by_item = {plain(f"{name}=")[:-1]: value for name, value in answers.get(key, {"": "Zoë\nlabel: 9"}).items()}
        value = by_item[item]
        text = cnf_of(value[1], value[0], rng) if isinstance(value, tuple) else str(value)
        field.send_keys(text.split("\n")[0] if key == "name" else text)

    browser.get(Path(first["page"]).as_uri())
    assert not any(field.get_attribute("value") for field in fields())
    browser.get(Path(second["page"]).as_uri())
    browser.find_element("id", "save").click()
    wait_until((tmp_path / "answers-02.txt").exists)
    (mark,) = ask("mark", tmp_path / "set", tmp_path / "answers-02.txt")["marks"]
    assert [part for part, is_right in mark["parts"].items() if is_right] == MARKED
    assert (mark["sheet"], mark["name"], mark["notes"]) == (2, "Zoë", [])
    assert mark["answers"]["question 1"] == "Zoë\nlabel: 9"
