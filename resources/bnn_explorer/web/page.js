// Shows the pieces that Python has worked out, and compares an answer with the stored one. See explorer/export/web/.
"use strict";

const byId = (id) => document.getElementById(id);
const phone = matchMedia("(max-width: 720px)");
let contents;
// `entity` is each switch's option, such as "0,3,1". `step` is the tour's, and null outside it.
const at = { page: "overview", tab: 0, frame: 0, entity: "", step: null, lastStep: 0, asking: false, said: null };

function html(number) {
  const piece = contents.pieces[number];
  return typeof piece === "string" ? piece : piece.map(html).join("");
}

function plain(text) {
  return Object.assign(document.createElement("p"), { textContent: text }).innerHTML;
}

function button(id, text, attributes = "") {
  return `<button id="${id}" ${attributes}>${plain(text)}</button>`;
}

// What is open: its entities and its frames.
function opened() {
  if (at.step === null) return { entities: contents.entities, ...contents.pages[at.page].tabs[at.tab] };
  return at.asking ? contents.tour[at.step].question : contents.tour[at.step];
}

function pagesBar() {
  const current = at.step === null ? at.page : contents.tour[at.step].page;
  const pages = Object.entries(contents.pages).map(([name, page]) =>
    button(`page-${name}`, page.title, `data-page="${name}" aria-current="${name === current}"`));
  const offersTour = contents.tour.length && at.step === null;
  return pages.join("") + (offersTour ? button("resume", "Back to the tour", 'class="primary"') : "");
}

function turner(label, isFirst, isLast, next = "Next ▸") {
  return `<div class="turner">${button("back", "◂ Back", isFirst ? "disabled" : "")}
    <span class="dim">${plain(label)}</span>${button("next", next, `class="primary" ${isLast ? "disabled" : ""}`)}</div>`;
}

function stage() {
  const { entities, frames } = opened(), frame = frames[at.frame];
  const inside = (panel) => html((panel[at.entity] ?? panel[""])[Number(phone.matches)]);
  let tools = "";
  if (at.step === null) {
    const tabs = contents.pages[at.page].tabs.map((tab, k) =>
      button(`tab-${k}`, tab.title, `data-tab="${k}" aria-current="${k === at.tab}"`));
    if (tabs.length > 1) tools += `<div class="tabs">${tabs.join("")}</div>`;
    const label = frame.label ?? `Step ${at.frame + 1} of ${frames.length}`;
    if (frames.length > 1) tools += turner(label, at.frame === 0, at.frame === frames.length - 1);
  }
  const answer = `<p id="answer">${html(entities.answers[at.entity])}</p>`;
  const top = frame.has_switches ? "" : `<section class="strip">${html(entities.switches)}${answer}</section>`;
  const cards = (frame.cards ?? []).map((card) => `<section>${inside(card)}</section>`).join("");
  return `${top}<section id="panels">${frame.has_switches ? answer : tools}${frame.panels.map(inside).join("")}</section>
    <div class="cards">${cards}</div>`;
}

function tourColumn() {
  const step = contents.tour[at.step], question = step.question, count = opened().frames.length;
  const hint = at.said === null ? button("hint", "Hint") : "";
  const asked = at.asking ? `<div class="asked">${html(question.form)}${hint}</div>` : "";
  const said = at.said === null ? "" : `<div id="said">${html(question.says[at.said])}</div>`;
  const label = `${at.step + 1} of ${contents.tour.length}` + (count > 1 ? ` · ${at.frame + 1}/${count}` : "");
  const isLast = !at.asking && at.step === contents.tour.length - 1 && at.frame === count - 1;
  return `<h2>${plain(step.chapter)}</h2><div id="caption">${html(step.caption)}</div>${asked}${said}` +
    turner(label, at.step === 0 && at.frame === 0, isLast, at.asking ? "Show the answer" : "Next ▸");
}

function show(change = {}) {
  Object.assign(at, change);
  const focused = document.activeElement.id, scrollers = () => [...document.querySelectorAll(".scrolls")];
  const scrolled = "entity" in change && !("frame" in change) ? scrollers().map((each) => each.scrollLeft) : [];
  byId("model").textContent = (contents.tour[at.step] ?? contents).model;
  byId("pages").innerHTML = pagesBar();
  byId("shown").innerHTML = stage();
  byId("tour").hidden = at.step === null;
  byId("tour").innerHTML = at.step === null ? "" : tourColumn();

  const options = at.entity.split(",").map(Number);
  for (const control of document.querySelectorAll("[data-switch]")) {
    if (control.tagName === "SELECT") control.selectedIndex = options[control.dataset.switch];
    else control.setAttribute("aria-checked", options[control.dataset.switch] === 1);
    control.disabled = at.asking;
  }
  scrollers().forEach((each, k) => { if (scrolled[k]) each.scrollLeft = scrolled[k]; });
  const again = [focused, "next", "back"].map(byId).find((each) => each && !each.disabled);
  if (focused) again?.focus({ preventScroll: true });
  byId("spoken").textContent = (byId("said") ?? ("frame" in change ? byId("caption") : null) ?? byId("answer")).textContent;
}

function setSwitch(number, option) {
  const entity = at.entity.split(",").with(number, option).join();
  if (entity in opened().entities.answers) return show({ entity });
  show();
  byId("panels").insertAdjacentHTML("afterbegin",
    '<p class="note" role="alert">This page doesn’t have that entity here. The program has every one.</p>');
}

function visit(number, change = {}) {
  const step = contents.tour[number], asking = "question" in step;
  show({ step: number, lastStep: number, frame: 0, entity: step.entities.start, asking, said: null, ...change });
}

function turn(by) {
  if (at.asking && by > 0) show({ asking: false, said: "shown" });
  else if (at.frame + by in opened().frames) show({ frame: at.frame + by });
  else if (at.step !== null && at.step + by in contents.tour) visit(at.step + by);
}

function openPage(page) {
  const entity = at.step === null ? at.entity : contents.entities.start;
  show({ page, tab: 0, frame: 0, entity, step: null, asking: false, said: null });
}

// As in the program: a fraction or a whole number must be exact, and a decimal may be rounded to two places or more.
function isNumber(typed, right) {
  const text = typed.replace(/\s/g, "").replace("−", "-").replaceAll(",", ".");
  if (Number.isInteger(right) && text === right.toLocaleString("de")) return true;
  const parts = /^([-+]?(?:\d+|\d*\.(\d+)))(?:\/([1-9]\d*))?(%?)$/.exec(text);
  if (!parts || (parts[2] && parts[3])) return null;
  const [, number, decimals = "", below = 1, percent] = parts, places = decimals.length + (percent ? 2 : 0);
  return Math.abs(number / below / (percent ? 100 : 1) - right) <= (places >= 2 ? 0.5 / 10 ** places : 0) + 1e-12;
}

function answer(isRight) {
  if (isRight) show({ asking: false, said: "right" });
  else show(at.said === "wrong" ? { asking: false, said: "wrong again" } : { said: "wrong" });
}

const ACTIONS = {
  next: () => turn(1),
  back: () => turn(-1),
  hint: () => show({ said: "hint" }),
  resume: () => visit(at.lastStep),
  restart: () => show({ entity: opened().entities.start }),
};

function listen() {
  addEventListener("click", ({ target }) => {
    const pressed = target.closest("button"), data = pressed?.dataset;
    if (!pressed) return;
    if (data.switch) setSwitch(data.switch, Number(pressed.getAttribute("aria-checked") !== "true"));
    else if (data.page) openPage(data.page);
    else if (data.tab) show({ tab: Number(data.tab), frame: 0 });
    else if (data.answer) answer(data.answer === opened().right);
    else ACTIONS[pressed.id]?.();
  });
  addEventListener("change", ({ target }) => {
    if (target.dataset.switch) setSwitch(target.dataset.switch, target.selectedIndex);
  });
  addEventListener("input", ({ target }) => target.setCustomValidity(""));
  addEventListener("submit", (event) => {
    event.preventDefault();
    const field = byId("typed"), isRight = isNumber(field.value, opened().number);
    if (isRight !== null) return answer(isRight);
    field.setCustomValidity("Write a number, such as 3, -1/7 or 0.45.");
    field.reportValidity();
  });
  addEventListener("keydown", (event) => {
    const by = { PageDown: 1, PageUp: -1 }[event.key];
    if (!by || !byId("next")) return;
    event.preventDefault();
    turn(by);
  });
  phone.addEventListener("change", () => show());
}

async function start() {
  byId("opening").textContent = "Opening the lesson…";
  const letters = atob(byId("contents").textContent), bytes = new Uint8Array(letters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = letters.charCodeAt(k);
  contents = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  listen();
  if (contents.tour.length) visit(0);
  else show({ entity: contents.entities.start });
}

if (window.DecompressionStream && [].with) start();
