// Selecting several todos, to tick them or move them at once. Only todos that are on show can be selected.

import { asShown, send } from "./acting.js";
import { listLabel } from "./controls.js";

const list = document.getElementById("todo-list");
const toggle = document.getElementById("select");
const form = document.getElementById("selection");
const { count, actions, tick, to, date, list: name } = form.elements;
const chosen = new Set(); // Each as it was shown when it was selected, so one that changes drops out.

const keyOf = (box) => JSON.stringify(asShown(box.closest("li")));
const boxesIn = (within) => [...within.querySelectorAll("li .pick")];

/** Shows the selection in the list as it is drawn now. */
export function draw() {
  const boxes = boxesIn(list);
  for (const box of boxes) box.checked = chosen.has(keyOf(box));
  const picked = boxes.filter((box) => box.checked);
  chosen.clear();
  for (const box of picked) chosen.add(keyOf(box));
  for (const all of list.querySelectorAll("h3 .pick")) {
    all.checked = boxesIn(all.closest("section")).every((box) => box.checked);
  }
  const isDone = Boolean(picked[0]?.closest("li").querySelector("[data-verb=reopen]"));
  tick.dataset.verb = isDone ? "reopen" : "complete";
  tick.textContent = `${isDone ? "Reopen" : "Complete"} ${chosen.size || ""}`;
  count.value = chosen.size ? `${chosen.size} selected` : "Select the todos to complete or move.";
  actions.hidden = !chosen.size;
  to.hidden = isDone;
  form.elements.move.hidden = isDone || !to.value;
  for (const input of [date, name]) {
    input.required = !isDone && to.value === input.name;
    input.hidden = !input.required;
  }
}

/** Offers these days and lists. An option's value is the change as JSON, or the name of the field that asks for it. */
export function offer({ days, lists, allowed }) {
  const option = (label, change) => new Option(label, JSON.stringify(change));
  const kept = to.value;
  document.getElementById("move-days").replaceChildren(
    ...days.map(([label, date]) => option(label, { date })),
    new Option("Another day…", "date"),
    option("No date", { date: "" }),
  );
  document.getElementById("move-lists").replaceChildren(
    ...lists.map((list) => option(listLabel(list), { list: list.name })),
    new Option("A new list…", "list"),
    option("No list", { list: "" }),
  );
  to.value = kept;
  if (to.selectedIndex < 0) to.value = "";
  if (allowed.includes("change")) draw();
  else setSelecting(false);
}

function setSelecting(isOn) {
  if (form.contains(document.activeElement)) toggle.focus();
  chosen.clear();
  form.reset();
  form.hidden = !isOn;
  toggle.textContent = isOn ? "Cancel" : "Select";
  draw();
}

async function act(verb, fields) {
  if (form.hasAttribute("aria-busy") || !chosen.size) return;
  form.setAttribute("aria-busy", "true");
  if (await send(verb, [...chosen].map((key) => JSON.parse(key)), fields)) setSelecting(false);
  form.removeAttribute("aria-busy");
}

list.addEventListener("change", ({ target }) => {
  if (!target.matches(".pick")) return;
  for (const box of boxesIn(target.closest("li, section"))) chosen[target.checked ? "add" : "delete"](keyOf(box));
  draw();
});
list.addEventListener("click", ({ target }) => {
  if (!form.hidden && !target.closest("a, input, summary, form")) target.closest("li, h3")?.querySelector(".pick")?.click();
});
document.getElementById("todos").addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || form.hidden || event.defaultPrevented) return;
  event.preventDefault(); // The drawer stays open.
  setSelecting(false);
  toggle.focus();
});

toggle.addEventListener("click", () => setSelecting(form.hidden));
to.addEventListener("change", draw);
tick.addEventListener("click", () => act(tick.dataset.verb));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const asked = [date, name].find((input) => input.required);
  act("change", asked ? { [asked.name]: asked.value } : JSON.parse(to.value));
});
