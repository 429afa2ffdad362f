// The todo list. It shows the live overview, unless the person has asked for a search, a group or finished todos.

import * as drawer from "./drawer.js";
import * as editor from "./editor.js";
import { explain, get, newId, post } from "./server.js";
import { focusedControl, scrollToStart } from "./steady.js";
import { toast } from "./toast.js";

const TYPING_MS = 120;
const list = document.getElementById("todo-list");
const filter = document.getElementById("todo-filter");
const notice = document.getElementById("todo-toast");

let overview = "";
let place = { group: "", page: 1 };
let latest = 0; // Counts refreshes, so that a slow response cannot replace a newer one.
let drawn = null;
let typingTimer = null;

/** Returns what tells a control from the others in the list, and stays the same when the list is drawn again. */
const keyOf = (control) =>
  JSON.stringify([control.closest("li")?.dataset.number, control.dataset.verb, control.dataset.group, control.name]);

function draw(html) {
  if (html === drawn) return;
  const template = document.createElement("template");
  template.innerHTML = html;
  const focused = list.contains(focusedControl()) ? focusedControl() : null;
  const key = focused && keyOf(focused);
  if (!editor.drawAround(list, template.content)) list.replaceChildren(template.content);
  drawn = html;
  if (!focused || focused.isConnected) return;
  const same = [...list.querySelectorAll("button")].find((button) => keyOf(button) === key);
  (same ?? list).focus({ preventScroll: true });
}

export async function refresh() {
  const turn = ++latest;
  const search = { ...Object.fromEntries(new FormData(filter)), ...place };
  if (!search.words.trim() && search.status === "open" && !search.group) return draw(overview);
  try {
    const { todos } = await get("/todos", search);
    if (turn !== latest) return;
    draw(todos);
    place.page = list.querySelector(".pages")?.dataset.shown ?? 1; // The page that was asked for may be gone.
  } catch (error) {
    toast(notice, explain(error));
  }
}

export function showOverview(html) {
  overview = html;
}

async function go(to) {
  place = to;
  closeEditor();
  await refresh();
  scrollToStart(list);
}

/** Runs one request for a row at a time. */
async function act(row, request) {
  if (row.hasAttribute("aria-busy")) return;
  row.setAttribute("aria-busy", "true");
  try {
    await request((verb, fields) => post(`/todos/${row.dataset.number}/${verb}`, { id: newId(), ...fields }));
  } catch (error) {
    toast(notice, explain(error));
  }
  row.removeAttribute("aria-busy");
  refresh();
}

function closeEditor() {
  editor.close();
  drawn = null; // The list may have kept a row only for the editor.
}

function openEditor(row) {
  const wasOpen = editor.form.isConnected;
  if (wasOpen) closeEditor();
  editor.open(row);
  if (wasOpen) refresh();
}

function leaveEditor() {
  editor.form.closest("li")?.querySelector("[data-verb=change]")?.focus();
  closeEditor();
  refresh();
}

list.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  const row = button.closest("li");
  const { verb, group, page } = button.dataset;
  if (group !== undefined) go({ group, page: 1 });
  else if (page) go({ ...place, page });
  else if (verb === "change") openEditor(row);
  else if (verb === "delete") act(row, (send) => send(verb).then(() => drawer.showChat()));
  else if (verb) {
    const { revision, due } = row.dataset;
    const id = (button.requestId ??= newId()); // A second click on the button as it was drawn is a repeat.
    act(row, async (send) => toast(notice, (await (await send(verb, { id, revision, due })).json()).toast));
  }
});

editor.form.addEventListener("submit", (event) => {
  event.preventDefault();
  act(editor.form.closest("li"), async (send) => {
    await send("change", editor.changes());
    leaveEditor();
    drawer.showChat();
  });
});

editor.form.elements.cancel.addEventListener("click", leaveEditor);
editor.form.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault(); // The drawer stays open.
  leaveEditor();
});

filter.addEventListener("submit", (event) => event.preventDefault());
filter.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => go({ group: "", page: 1 }), TYPING_MS);
});
