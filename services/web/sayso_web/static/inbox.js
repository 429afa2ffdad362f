// The inbox above the chat: the requests that wait for this person, and those that they have sent.

import { explain, newId, post } from "./server.js";
import { scrollToStart } from "./steady.js";
import { toast } from "./toast.js";

const inbox = document.getElementById("inbox");
const counts = document.getElementById("inbox-counts");
const list = document.getElementById("inbox-list");

/** Shows the server's HTML, or hides the inbox if nothing is in it. */
export function show(update) {
  const hadFocus = list.contains(document.activeElement);
  counts.innerHTML = update.counts;
  list.innerHTML = update.list;
  inbox.hidden = !update.list;
  if (inbox.hidden) inbox.open = false;
  else if (hadFocus) list.focus({ preventScroll: true });
}

list.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-verb]");
  const row = button?.closest("li");
  if (!row || row.hasAttribute("aria-busy")) return;
  row.setAttribute("aria-busy", "true");
  try {
    await post(`/inbox/${row.dataset.request}/${button.dataset.verb}`, { id: newId() });
    if (button.dataset.verb !== "open") return;
    inbox.open = false; // The preview comes in the chat, which the list would cover on a phone.
    scrollToStart(document.getElementById("scroller"));
  } catch (error) {
    toast(document.getElementById("toast"), explain(error));
  } finally {
    row.removeAttribute("aria-busy");
  }
});
