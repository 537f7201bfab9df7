"""A lesson as one web page, used in a real browser."""

import base64
import gzip
import json
import random
import re
from dataclasses import replace

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from explorer import Explainer, load, words
from explorer.errors import InputError
from explorer.export.web import entities, frames
from explorer.export.web.page import page_of, write_page
from explorer.export.web.panels import Panels
from explorer.formats import json_model
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching.captions import text_of
from explorer.teaching.quiz import ChoiceKey, ClickKey, NumberKey, is_right
from explorer.workspace.guided import GuidedSession
from explorer.workspace.lesson import Lesson, TourStep
from explorer.workspace.lesson_file import open_lesson, open_tour
from explorer.workspace.quiz import KINDS, key_to
from explorer.workspace.tour import TOURS
from tests.test_cli import run


def visit(browser, path, width=1280):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get(path.as_uri())
    WebDriverWait(browser, 30, 0.02).until(lambda _: browser.find_elements("id", "panels"))


@pytest.fixture
def show(browser, tmp_path):
    def show(lesson, width=1280):
        write_page(tmp_path / "page.html", lesson)
        visit(browser, tmp_path / "page.html", width)

    yield show
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def press(browser, selector):
    """Quicker than a click by the pointer."""
    browser.execute_script("document.querySelector(arguments[0]).click()", selector)


def scores_shown(browser):
    """By the name that stands in each score's row."""
    found = browser.execute_script(
        "return [...document.querySelector('#panels svg').querySelectorAll('text')]"
        ".map(e => [e.textContent, e.x.baseVal[0].value, e.y.baseVal[0].value])"
    )
    left, right = min(x for _, x, _ in found), max(x for _, x, _ in found)
    names = {round(y): text for text, x, y in found if x == left}
    return {names[round(y)]: text for text, x, y in found if x > right - 1 and re.fullmatch(r"[−+]?[\d./]+", text)}


def pieces_of(page):
    packed = re.search(r'id="contents">([^<]*)<', page)[1]
    return [
        piece for piece in json.loads(gzip.decompress(base64.b64decode(packed)))["pieces"] if isinstance(piece, str)
    ]


def test_flips_find_the_programs_own_answers_and_scores(browser, show, monkeypatch):
    monkeypatch.setattr("explorer.export.web.page._FORMS", {"sdd": {"Diagram": {}}})
    monkeypatch.setattr("explorer.export.web.page.DERIVATIONS", {})  # these only take time
    lesson, rng = open_lesson("housing"), random.Random(0)
    session, model = GuidedSession(lesson), lesson.model
    explainer, paths = Explainer(load("housing"), groups=True), set()
    show(lesson)
    for turn in range(12):
        if turn % 4 == 3:
            feature = rng.choice(model.groups[0].members)
            Select(browser.find_element("tag name", "select")).select_by_visible_text(model.feature_names[feature])
        else:
            feature = rng.choice([i for i in range(13) if i not in model.groups[0].members])
            browser.find_element("css selector", f'[aria-label="{model.feature_names[feature]}"]').click()
        session.toggle(feature)
        found = explainer(session.lesson.bits[None])
        expected = {
            name: words.score(value, False) for name, value in zip(found.feature_names, found.values[0], strict=True)
        }
        assert scores_shown(browser) == expected
        assert texts(browser, "#answer b")[0].lower() == model.class_name(int(found.labels[0])).lower()
        path = browser.execute_script("return [...byId('panels').querySelectorAll('path')].at(-1).getAttribute('d')")
        xs = [float(x) for x in re.findall(r"([\d.]+),", path)]
        assert (xs[-1] > xs[0]) == bool(found.labels[0])
        paths.add(path)
    assert len(paths) > 6

    press(browser, "#page-sdd")
    assert "no room for this view of this entity" in texts(browser, "#panels")[0]
    press(browser, "#restart")
    assert "the entity's path" in texts(browser, "#panels")[0]


def test_a_phone_and_a_keyboard_reach_every_page_and_step(browser, show):
    show(open_lesson("paper"), 390)
    browser.find_element("id", "switch-2").send_keys(Keys.SPACE)
    ActionChains(browser).send_keys(Keys.SPACE).perform()  # the switch has kept the focus
    box = browser.find_element("id", "switch-2").rect
    for kind, points in (("touchStart", [{"x": box["x"] + 9, "y": box["y"] + 9}]), ("touchEnd", [])):
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    bits = [int(browser.find_element("id", f"switch-{k}").get_attribute("aria-checked") == "true") for k in range(3)]
    assert bits == [*open_lesson("paper").entity[:2], 1 - open_lesson("paper").entity[2]]
    seen = browser.execute_script("""
        const seen = [], all = (selector) => [...document.querySelectorAll(selector)].map(each => each.id);
        const note = () => seen.push([byId("panels").innerHTML, document.documentElement.scrollWidth]);
        for (const page of all("[data-page]")) {
          byId(page).click();
          if (!all("[data-tab]").length) note();
          for (const tab of all("[data-tab]")) {
            byId(tab).click();
            for (note(); byId("next")?.disabled === false; note()) byId("next").click();
          }
        }
        return seen.map(([html, width]) => [/Not shown|no room for/.test(html), width])""")
    assert len(seen) > 70 and {tuple(each) for each in seen} == {(False, 390)}
    press(browser, "#tab-0"), press(browser, "#tab-3")
    ActionChains(browser).send_keys(Keys.PAGE_DOWN, Keys.PAGE_DOWN, Keys.PAGE_UP).perform()
    assert texts(browser, ".turner span")[0].startswith("Step 2 of")


def plain(typed):
    return "".join(str(each.text) for each in text_of(typed)).replace("\n", "")


@pytest.mark.parametrize("name", TOURS)
def test_a_shipped_tour_plays_as_in_the_window(browser, show, name, monkeypatch):
    monkeypatch.setattr("explorer.export.web.page._FORMS", {})  # the stages outside the tour only take time
    lesson = open_tour(name)
    session = GuidedSession(lesson)
    show(lesson)
    while True:
        step, (caption, shown) = session.current_step, texts(browser, "#caption, #panels")
        assert caption.replace("\n", "") == plain(step.caption)
        assert shown and "Not shown" not in shown and "no room for" not in shown
        if session.tour_move(1) == "answer":
            key = session.results.ask(key_to(step)).value
            assert not texts(browser, "#said")
            press(browser, "#hint")
            assert texts(browser, "#said")[0] == plain(f"Hint: {step.hint or KINDS[step.ask].hint}")
            if isinstance(key, NumberKey):
                browser.find_element("id", "typed").send_keys("77", Keys.ENTER)
                assert "Not quite" in texts(browser, "#said")[0]
                browser.find_element("id", "typed").send_keys(key.solution, Keys.ENTER)
                session.answer(key.solution)
            elif isinstance(key, ChoiceKey | ClickKey):
                right = key.right if isinstance(key, ChoiceKey) else key.node
                press(browser, f'[data-answer]:not([data-answer="{right}"])')
                assert "Not quite" in texts(browser, "#said")[0]
                browser.find_element("css selector", f'[data-answer="{right}"]').click()
                session.answer(key.solution if isinstance(key, ChoiceKey) else str(right))
            else:
                assert "can’t mark a formula" in texts(browser, ".asked")[0]
                press(browser, "#next")
                session.tour_by(1)
            assert texts(browser, "#said")[0].replace("\n", "") == plain(session.tries.feedback(step, key))
        if session.tour_move(1) in (None, "tour"):
            break
        press(browser, "#next")
        session.tour_by(1)
    assert session.lesson.tour_step == len(lesson.tour) - 1 and not browser.find_element("id", "next").is_enabled()


def small(names=("a", "b")):
    return Lesson.of(replace(model_with(names), name="</script><b>Title", classes=("<i>no", "</script><img src=x>")))


def model_with(names):
    model = Model.of(Network.random((len(names), 1), 1))
    return replace(
        model, features=tuple(replace(each, name=name) for each, name in zip(model.features, names, strict=True))
    )


def test_users_text_stays_text_and_numbers_are_read_as_in_the_program(browser, show):
    awkward = '"><img src=x>&amp;'
    lesson = small((awkward, "</svg><i>"))
    step = TourStep(awkward, lesson, ask="choice", choices=(awkward, "<i>b"), chapter=awkward, hint=awkward)
    step = replace(step, working=awkward)
    show(replace(lesson, tour=(step,)))
    press(browser, "#hint")
    assert texts(browser, "#model, #tour h2, #caption, #option-0") == ["</script><b>Title", awkward, awkward, awkward]
    assert texts(browser, "#said") == [f"Hint: {awkward}"]
    press(browser, "#option-0")
    assert texts(browser, "#said")[0].endswith(awkward)
    assert texts(browser, "#answer b")[0].lower() in lesson.model.classes
    assert not re.search("<img|<i>|</script", browser.execute_script("return contents.pieces.join()"))
    press(browser, "#page-sdd")
    assert texts(browser, ".strip label")[0].strip() == awkward

    def verdict(typed, number):
        try:
            return is_right(typed, number)
        except InputError:
            return None

    typed = [
        "-1/6",
        "− 2/12",
        "-0.17",
        "-,167",
        "-0.2",
        "-16.7%",
        "-17 %",
        "1/6",
        "1280",
        "1,280",
        "1280.0",
        "a",
        "",
        "1/0",
    ]
    cases = [(text, number) for text in typed for number in (-1 / 6, 1280)]
    found = browser.execute_script("return arguments[0].map(each => isNumber(...each))", cases)
    assert found == [verdict(*case) for case in cases]


def test_a_hidden_lesson_holds_no_answers_but_those_of_its_questions():
    lesson = open_lesson("paper")
    tour = TourStep("Look", lesson), TourStep("And x1?", replace(lesson, hidden=True), ask="score")
    answers = r"Label [01]<|[+−]1/[36]|3 clauses|3 decisions|true part\.|Step \d"
    shown, hidden = ("".join(pieces_of(page_of(replace(lesson, tour=tour, hidden=on)))) for on in (False, True))
    assert len(set(re.findall(answers, shown))) > 5 and re.findall(answers, hidden) == []
    assert "Answer:" in hidden
    on_the_question = replace(lesson, tour=tour, tour_step=1, hidden=True)
    assert re.findall(answers, "".join(pieces_of(page_of(on_the_question)))) == []


def test_a_row_is_shown_as_that_row_in_every_view(monkeypatch):
    monkeypatch.setattr(entities, "MOST_ENTITIES", 4)
    lesson = open_lesson("paper")
    offer, panels = entities.offer_of(lesson), Panels(lesson, "either")
    scene = frames.arranged(lesson, page="data", data_view="data")
    (panel,) = frames.frame(panels, offer, scene, 3)["panels"]
    second = replace(scene, row=1, entity=tuple(lesson.table.bits[1].tolist()))
    assert panel["1"] == panels.screens(frames.views_of(scene)[0], second) != panel["0"]


def test_a_large_model_offers_its_rows_and_a_users_own_only_by_choice(browser, show, tmp_path, monkeypatch):
    monkeypatch.setattr(entities, "MOST_ENTITIES", 4)
    model, rows = model_with("abc"), tmp_path / "secret.csv"
    (tmp_path / "m.json").write_text(json_model.to_text(model), encoding="utf-8")
    rows.write_text("a,b,c\n1,0,1\n0,1,0\n", encoding="utf-8")
    command = "export", tmp_path / "m.json", "--view", "page", "-o", tmp_path / "p.html"
    assert "leaves out the rows" in run(*command, "--entities", rows).stderr
    visit(browser, tmp_path / "p.html")
    assert len(texts(browser, "option")) == 2**3  # every entity, in place of the user's two
    assert "--with-rows" in run(*command, "--background", rows).stderr

    run(*command, "--entities", rows, "--with-rows")
    visit(browser, tmp_path / "p.html")
    assert texts(browser, "option") == ["Row 1", "Row 2"]
    Select(browser.find_element("tag name", "select")).select_by_index(1)
    values = Explainer(model)([[0, 1, 0]]).values[0]
    assert scores_shown(browser) == {name: words.score(x, False) for name, x in zip("abc", values, strict=True)}


@pytest.mark.parametrize(
    ("view", "name", "cause"), [("sdd", "x.html", "is a picture"), ("page", "x.pdf", "end in .html")]
)
def test_a_view_that_does_not_fit_the_suffix_is_refused(tmp_path, view, name, cause):
    assert cause in run("export", "paper", "--view", view, "-o", tmp_path / name).stderr
    assert not list(tmp_path.iterdir())
