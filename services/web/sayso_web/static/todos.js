// The todo list. It shows the live overview, unless the person has asked for a list, a search, a group or finished todos.

import { asShown, notice, send } from "./acting.js";
import * as adding from "./adding.js";
import * as controls from "./controls.js";
import * as editor from "./editor.js";
import * as selection from "./selection.js";
import { explain, get } from "./server.js";
import { focusedControl, scrollToStart } from "./steady.js";
import { toast } from "./toast.js";

const TYPING_MS = 120;
const CONTROLS = "button, .pick, summary, a";
const list = document.getElementById("todo-list");
const filter = document.getElementById("todo-filter");

let overview = "";
let place = { group: "", page: 1 };
let latest = 0; // Counts refreshes, so that a slow response cannot replace a newer one.
let drawn = null;
let typingTimer = null;
let edited = null; // The todo in the editor, as the person last saw it.

/** Returns what tells a control from the others in the list, and stays the same when the list is drawn again. */
function keyOf(control) {
  const { tagName, name, href, dataset } = control;
  return JSON.stringify([control.closest("li")?.dataset.number, tagName, name, href, dataset.verb, dataset.group]);
}

function draw(html) {
  if (html === drawn) return;
  const template = document.createElement("template");
  template.innerHTML = html;
  const focused = list.contains(focusedControl()) ? focusedControl() : null;
  const key = focused && keyOf(focused);
  const unfolded = [...list.querySelectorAll("details[open]")].map(keyOf);
  for (const note of template.content.querySelectorAll("details")) note.open = unfolded.includes(keyOf(note));
  if (!editor.drawAround(list, template.content)) list.replaceChildren(template.content);
  drawn = html;
  selection.draw();
  if (!focused || focused.isConnected) return;
  const same = [...list.querySelectorAll(CONTROLS)].find((control) => keyOf(control) === key);
  (same ?? list).focus({ preventScroll: true });
}

export async function refresh() {
  const turn = ++latest;
  const search = { ...Object.fromEntries(new FormData(filter)), ...place };
  if (!search.words.trim() && search.status === "open" && !search.group && !search.list) return draw(overview);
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

export function showControls(offered) {
  controls.show(offered);
  selection.offer(offered);
  adding.showList();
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
  await request();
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
  edited = asShown(row);
  if (wasOpen) refresh();
}

function leaveEditor() {
  editor.form.closest("li")?.querySelector("[data-verb=change]")?.focus();
  closeEditor();
  refresh();
}

list.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || editor.form.contains(button)) return;
  const row = button.closest("li");
  const { verb, group, page } = button.dataset;
  if (group !== undefined) go({ group, page: 1 });
  else if (page) go({ ...place, page });
  else if (verb === "change") openEditor(row);
  else if (verb === "delete") act(row, () => send(verb, [asShown(row)]));
  else if (verb) act(row, () => send(verb, [asShown(row)], {}, button));
});

editor.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [row, changes] = [editor.form.closest("li"), editor.changes()];
  act(row, async () => {
    if (!Object.keys(changes).length || (await send("change", [edited], changes))) leaveEditor();
    else edited = asShown(row); // If it had changed, they have now been told to look again.
  });
});

editor.form.elements.cancel.addEventListener("click", leaveEditor);
editor.form.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault(); // The drawer stays open.
  leaveEditor();
});

filter.addEventListener("submit", (event) => event.preventDefault());
filter.addEventListener("input", ({ target }) => {
  adding.showList();
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => go({ group: "", page: 1 }), target.type === "search" ? TYPING_MS : 0);
});
