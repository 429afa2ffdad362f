// The form that changes a todo. It stands in that todo's row of the list.

import { showAllowed, showSharing } from "./controls.js";

const TYPED = "input:not([type=checkbox]), textarea";
export const form = document.getElementById("todo-editor").content.firstElementChild.cloneNode(true);
const leftBehind = document.getElementById("todo-left-behind").content.firstElementChild;

export const close = () => form.remove();

/** Makes the row's values the form's defaults, which a browser shows in each field that the person has not touched. */
function follow(row) {
  const values = {
    description: row.querySelector(".description").textContent,
    date: row.dataset.date,
    time: row.dataset.time,
    list: row.dataset.list,
    note: row.querySelector(".note .words")?.textContent ?? "",
  };
  for (const input of form.querySelectorAll(TYPED)) {
    // A field is left alone where it can be, since it may hold a date that is half typed.
    if (input.defaultValue !== values[input.name]) input.defaultValue = values[input.name];
  }
  form.elements.important.defaultChecked = Boolean(row.querySelector(".important"));
}

export function open(row) {
  follow(row);
  form.reset();
  row.append(form);
  showAllowed(form);
  showSharing();
  fitDate();
  form.elements.description.focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

/** Returns the fields that the person has changed, by name. An empty one is to be taken off. */
export function changes() {
  const { important } = form.elements;
  const changed = [...form.querySelectorAll(TYPED)].filter((input) => input.value !== input.defaultValue);
  const fields = Object.fromEntries(changed.map((input) => [input.name, input.value]));
  if (important.checked !== important.defaultChecked) fields.important = important.checked ? "yes" : "no";
  return fields;
}

function fitDate() {
  const { date, time, undate } = form.elements;
  date.required = Boolean(time.value);
  undate.disabled = !date.value;
}

form.addEventListener("input", fitDate);
form.elements.list.addEventListener("input", showSharing);
form.elements.undate.addEventListener("click", () => {
  const { date, time } = form.elements;
  date.value = time.value = "";
  date.focus();
  fitDate();
});

/** Returns the edited todo's row in a fresh list. If it has left the list, it stays on top only for what was typed. */
function rowIn(fresh) {
  const old = form.closest("li");
  const row = fresh.querySelector(`[data-number="${old.dataset.number}"]`);
  if (row || !Object.keys(changes()).length) return row;
  const [section, kept] = [leftBehind.cloneNode(true), old.cloneNode()];
  kept.append(old.querySelector(".about").cloneNode(true));
  section.querySelector("ul").append(kept);
  fresh.prepend(section);
  return kept;
}

/**
 * Replaces what `list` holds by `fresh`, around the open form. Returns false, and does nothing, if no form stays open.
 * The form and its ancestors are never moved, since a browser then forgets a date that is half typed.
 */
export function drawAround(list, fresh) {
  const row = form.isConnected && rowIn(fresh);
  if (!row) return false;
  follow(row);
  fitDate();
  showSharing();
  let twin = row.appendChild(document.createComment(""));
  for (let kept = form; kept !== list; kept = kept.parentNode, twin = twin.parentNode) {
    for (const { name, value } of twin.attributes ?? []) kept.setAttribute(name, value);
    for (const old of [...kept.parentNode.childNodes]) if (old !== kept) old.remove();
    const siblings = [...twin.parentNode.childNodes];
    kept.before(...siblings.slice(0, siblings.indexOf(twin)));
    kept.after(...siblings.slice(siblings.indexOf(twin) + 1));
  }
  return true;
}
