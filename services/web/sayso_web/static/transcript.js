// Keeps the messages on the page. Their HTML comes from the server's templates, which escape all text.

import { get } from "./server.js";

const MOST_BUTTONS = 100;
const log = document.getElementById("log");
const earlierButton = document.getElementById("earlier");
// The latest state of each message, including changes to those that are on a page not loaded yet.
const known = new Map();
let earlierMark = null;

const merge = (older, newer) => (newer ? { ...newer, html: newer.html ?? older?.html } : older);

function draw(id) {
  const { html, cleared, approved } = known.get(id);
  const template = document.createElement("template");
  template.innerHTML = html;
  const element = template.content.firstElementChild;
  element.id = id;
  if (cleared) for (const buttons of element.querySelectorAll(".buttons")) buttons.remove();
  if (approved) showApproved(element);
  return element;
}

function setEarlier(mark) {
  earlierMark = mark;
  earlierButton.hidden = !mark;
}

/** Sets whether screen readers read out what is added to the log. They should read news, not history. */
export function announce(wanted) {
  log.setAttribute("aria-live", wanted ? "polite" : "off");
}

/** Returns a message's title and its first line. */
export const gist = (entry) =>
  ["h2, .words", "dd, header + .words"].map((part) => entry.querySelector(part)?.textContent.trim() ?? "");

export const isEmpty = () => !log.firstChild && !earlierMark;

export function startAgain(mark) {
  known.clear();
  log.replaceChildren();
  setEarlier(mark);
}

export function showNews(entries) {
  for (const entry of entries) {
    known.set(entry.id, merge(known.get(entry.id), entry));
    const shown = document.getElementById(entry.id);
    if (shown) {
      const hadFocus = shown.contains(document.activeElement);
      const element = draw(entry.id);
      shown.replaceWith(element);
      if (hadFocus) element.focus({ preventScroll: true });
    } else if (entry.begins && entry.html) {
      log.append(draw(entry.id));
    }
  }
}

/** Shows that a message has been approved, for as long as its result takes. */
export function showApproved(entry) {
  if (entry.contains(document.activeElement)) entry.focus({ preventScroll: true });
  for (const old of entry.querySelectorAll(".badge, .buttons, [data-reply]")) old.remove();
  const badge = Object.assign(document.createElement("span"), { className: "badge", textContent: "Approved, working on it" });
  entry.querySelector("header, .bubble").append(badge);
}

/** Shows these messages as approved, in whichever tab that was done. */
export function showWorking(ids) {
  for (const entry of ids.map((id) => document.getElementById(id))) if (entry?.querySelector(".buttons")) showApproved(entry);
}

/** Takes their buttons from the rings, digests and lists whose todos have been dealt with since. */
export async function dropSpentButtons() {
  const buttons = [...log.querySelectorAll(":is([data-unasked], .answer) [data-tap]")].slice(-MOST_BUTTONS);
  if (!buttons.length) return;
  const { spent } = await get("/chat/spent", { buttons: buttons.map((button) => button.dataset.tap).join(" ") });
  for (const button of buttons) if (spent.includes(button.dataset.tap)) button.remove();
}

/** Adds the day to the times of messages that were shown without one, once that day is over. */
export function showDays() {
  for (const time of log.querySelectorAll("time[data-day]")) {
    time.prepend(time.dataset.day);
    delete time.dataset.day;
  }
}

export async function showEarlier() {
  const before = earlierMark;
  const page = await get("/chat/earlier", { before });
  if (before !== earlierMark) return; // A second click, or the log has started again.
  for (const entry of page.entries) known.set(entry.id, merge(entry, known.get(entry.id)));
  const added = page.entries.filter(({ id, begins, html }) => begins && html && !document.getElementById(id));
  announce(false);
  log.prepend(...added.map(({ id }) => draw(id)));
  setEarlier(page.earlier);
  await dropSpentButtons();
}
