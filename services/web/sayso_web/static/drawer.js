// The drawer that holds the todo list on a narrow screen. It is modal, so nothing behind it can be tapped.

import { scrollToStart } from "./steady.js";
import { dropToasts } from "./toast.js";
import { gist } from "./transcript.js";

const drawer = document.getElementById("drawer");
const panel = document.getElementById("todos");
const receipt = document.getElementById("receipt");

export const isOpen = () => drawer.open;

/** Closes the drawer, and scrolls to the newest message, or back to `entry` if that would be out of sight. */
export function showChat(entry) {
  drawer.close();
  scrollToStart(document.getElementById("scroller"));
  entry?.scrollIntoView({ block: "nearest" });
}

/** Repeats a result, with its Undo, in the drawer that hides it. Returns whether it did. */
export function echo(entry) {
  const hadFocus = receipt.contains(document.activeElement);
  if (receipt.dataset.of === entry.id) receipt.replaceChildren();
  if (!drawer.open || !entry.matches(".result")) return false;
  const words = Object.assign(document.createElement("p"), { className: "words", textContent: gist(entry).join("\n") });
  const buttons = [...entry.querySelectorAll("[data-tap]")].map((button) => button.cloneNode(true));
  for (const button of buttons) button.disabled = false; // The original may be held.
  receipt.replaceChildren(words, ...buttons);
  receipt.dataset.of = entry.id;
  if (hadFocus) receipt.focus();
  dropToasts();
  return true;
}

document.getElementById("open-drawer").addEventListener("click", () => {
  drawer.append(panel);
  drawer.showModal();
});
document.getElementById("close-drawer").addEventListener("click", () => drawer.close());
// The panel fills the dialog, so only a tap on the dimmed area has the dialog itself as its target.
drawer.addEventListener("click", ({ target }) => target === drawer && drawer.close());
drawer.addEventListener("close", () => {
  if (drawer.open) return; // The event comes late, and the drawer has been opened again.
  receipt.replaceChildren();
  drawer.before(panel);
});
