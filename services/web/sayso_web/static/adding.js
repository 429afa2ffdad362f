// The quick add. It puts the words, exactly as typed, on the list that is shown.

import { send } from "./acting.js";
import { chosenList } from "./controls.js";

const form = document.getElementById("adding");
const { description, dated, date } = form.elements;
let sending = Promise.resolve(); // One at a time, so that they arrive in order.

export function showList() {
  description.placeholder = description.ariaLabel = chosenList() ? `Add to ${chosenList()}` : "Add a todo";
}

function showDate(isShown, value) {
  date.hidden = !isShown;
  date.value = value;
  dated.ariaExpanded = isShown;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = { description: description.value.trim(), date: date.value, list: chosenList() };
  if (!fields.description) return;
  form.reset(); // At once, so that the next can be typed.
  description.focus();
  sending = sending.then(async () => {
    if (await send("add", [], fields)) return;
    description.value = [fields.description, description.value].filter(Boolean).join(", ");
    if (fields.date) showDate(true, fields.date);
  });
});

dated.addEventListener("click", () => {
  showDate(date.hidden, "");
  date.focus();
});

// A browser would ignore Enter while the button is held, though words that were just typed surprise nobody.
description.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  form.requestSubmit();
});
