// A short notice that goes away by itself.

const TOAST_MS = 4000;
const timers = new Map();

export function toast(element, text) {
  clearTimeout(timers.get(element));
  element.textContent = text;
  element.hidden = !text;
  timers.set(element, setTimeout(() => (element.hidden = true), TOAST_MS));
}
