// A short notice that goes away by itself.

const TOAST_MS = 4000;
const timers = new Map();

/** Shows the text in the element, or with no text takes the notice away. */
export function toast(element, text) {
  clearTimeout(timers.get(element));
  element.textContent = text;
  element.hidden = !text;
  timers.set(element, setTimeout(() => (element.hidden = true), TOAST_MS));
}

export function dropToasts() {
  for (const element of timers.keys()) element.hidden = true;
}
