// The form that changes a todo. It stands in that todo's row of the list.

export const form = document.getElementById("todo-editor").content.firstElementChild.cloneNode(true);
const leftBehind = document.getElementById("todo-left-behind").content.firstElementChild;

export const close = () => form.remove();

export function open(row) {
  const { description, date, time } = form.elements;
  description.defaultValue = row.querySelector(".words").textContent;
  date.defaultValue = row.dataset.due;
  time.defaultValue = row.dataset.time;
  time.required = Boolean(row.dataset.time); // A reminder keeps a time.
  form.reset();
  row.append(form);
  description.focus();
}

/** Returns the fields that the person has changed, by name. */
export function changes() {
  const changed = [...form.querySelectorAll("input")].filter((input) => input.value !== input.defaultValue);
  return Object.fromEntries(changed.map((input) => [input.name, input.value]));
}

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
