// The todo list. It shows the live overview, unless the person has asked for a search, a group or finished todos.

import { explain, get, newId, post } from "./server.js";
import { toast } from "./toast.js";

const TYPING_MS = 120;
const panel = document.getElementById("todos");
const list = document.getElementById("todo-list");
const filter = document.getElementById("todo-filter");
const notice = document.getElementById("todo-toast");
const editor = document.getElementById("todo-editor").content.firstElementChild.cloneNode(true);

let overview = "";
let place = { group: "", page: 1 };
let latest = 0; // Counts refreshes, so that a slow answer cannot replace a newer one.
let drawn = null;
let typingTimer = null;

function draw(html) {
  if (html === drawn) return;
  const template = document.createElement("template");
  template.innerHTML = html;
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  if (editor.isConnected) {
    // What was typed stays with its todo. If that has left the list, the list waits until the form is closed.
    const row = template.content.querySelector(`[data-number="${editor.closest("li").dataset.number}"]`);
    if (!row) return;
    row.append(editor);
  }
  list.replaceChildren(template.content);
  drawn = html;
  const same = [...list.querySelectorAll("button, input")].find((control) => control.isEqualNode(focused));
  if (focused) (same ?? panel).focus({ preventScroll: true });
}

export async function refresh() {
  const turn = ++latest;
  const search = { ...Object.fromEntries(new FormData(filter)), ...place };
  if (!search.words.trim() && search.status === "open" && !search.group) return draw(overview);
  try {
    const { todos } = await get("/todos", search);
    if (turn === latest) draw(todos);
  } catch (error) {
    toast(notice, explain(error));
  }
}

export function showOverview(html) {
  overview = html;
}

export function clear() {
  latest++;
  editor.remove();
  draw((overview = ""));
}

async function go(to) {
  place = to;
  editor.remove();
  await refresh();
  panel.scrollTop = 0;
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

function showChat() {
  if (panel.matches(":popover-open")) panel.hidePopover();
  document.getElementById("scroller").scrollTop = 0;
}

function openEditor(row) {
  const { description, date, time } = editor.elements;
  description.defaultValue = row.querySelector(".words").textContent;
  date.defaultValue = row.dataset.due;
  time.defaultValue = row.dataset.time;
  time.required = Boolean(row.dataset.time); // A reminder keeps a time.
  editor.reset();
  row.append(editor);
  description.focus();
}

function closeEditor() {
  const row = editor.closest("li");
  editor.remove();
  row?.querySelector("[data-verb=change]").focus();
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
  else if (verb === "delete") act(row, (send) => send(verb).then(showChat));
  // After the first click of two, another todo may have moved under the pointer.
  else if (verb && event.detail < 2) {
    const { revision, due } = row.dataset;
    act(row, async (send) => toast(notice, (await (await send(verb, { revision, due })).json()).toast));
  }
});

editor.addEventListener("submit", (event) => {
  event.preventDefault();
  const changed = [...editor.querySelectorAll("input")].filter((input) => input.value !== input.defaultValue);
  act(editor.closest("li"), async (send) => {
    await send("change", Object.fromEntries(changed.map((input) => [input.name, input.value])));
    closeEditor();
    showChat();
  });
});

editor.elements.cancel.addEventListener("click", closeEditor);
editor.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault(); // The drawer stays open.
  closeEditor();
});

filter.addEventListener("submit", (event) => event.preventDefault());
filter.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => go({ group: "", page: 1 }), TYPING_MS);
});
