// The message box. Text leaves it when sent, comes back if it was not taken, and survives a reload meanwhile.

import { explain, newId, post, visitor } from "./server.js";
import { scrollToStart } from "./steady.js";

const form = document.getElementById("composer");
const box = document.getElementById("text");
const problem = document.getElementById("problem");
const replying = document.getElementById("replying");
const storageKey = `unsent:${visitor}`;

let reply = null; // The message being answered: its id, and a few words of it.
let doubtful = null; // The last message whose outcome is unknown. Sent again, it keeps its id and so counts once.
const queue = []; // Sent one at a time, so that they arrive in order.

const joined = (texts) => texts.filter(Boolean).join("\n");
const unsentText = () => joined([...queue.map(({ text }) => text), box.value]);

function refresh() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
  replying.hidden = !reply;
  document.getElementById("replying-to").textContent = reply?.words ?? "";
  sessionStorage.setItem(storageKey, JSON.stringify({ text: unsentText(), reply, doubtful: queue[0] ?? doubtful }));
}

function showProblem(text) {
  problem.textContent = text;
  problem.hidden = !text;
}

export function write(text) {
  box.value = text;
  refresh();
  box.focus();
}

export function replyTo(message) {
  reply = message;
  write(box.value);
}

async function sendQueue() {
  while (queue.length) {
    const message = queue[0];
    try {
      await post("/chat/messages", { id: message.id, text: message.text, reply_to: message.reply?.id ?? "" });
      queue.shift();
    } catch (error) {
      doubtful = error.status < 500 ? null : message;
      reply = message.reply;
      box.value = unsentText();
      queue.length = 0;
      showProblem(explain(error));
    }
    refresh();
  }
}

export function send(text) {
  const isRetry = doubtful?.text === text && doubtful.reply?.id === reply?.id;
  queue.push({ id: isRetry ? doubtful.id : newId(), text, reply });
  reply = doubtful = null;
  showProblem("");
  refresh();
  scrollToStart(document.getElementById("scroller"));
  if (queue.length === 1) sendQueue();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = box.value.trim();
  if (!text) return;
  write("");
  send(text);
});

box.addEventListener("keydown", (event) => {
  // Enter also confirms a word in an input method, which Safari reports only by this key code.
  if (event.isComposing || event.keyCode === 229) return;
  if (event.key === "Escape") replyTo(null);
  if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    form.requestSubmit();
  }
});

// After a tap the focus is on its message, and the next words should not be lost. Space presses a button.
addEventListener("keydown", (event) => {
  const isLetter = /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
  if (isLetter && !event.target.closest("input, textarea, dialog")) box.focus();
});

box.addEventListener("input", refresh);
document.getElementById("stop-replying").addEventListener("click", () => replyTo(null));
document.getElementById("sign-out").addEventListener("submit", () => sessionStorage.removeItem(storageKey));

// The box takes text before this script has loaded, and Enter then only starts a new line.
const saved = JSON.parse(sessionStorage.getItem(storageKey));
if (box.value.endsWith("\n")) form.requestSubmit();
if (saved) {
  ({ reply, doubtful } = saved);
  box.value = joined([saved.text, box.value]);
}
document.getElementById("send").disabled = false; // Until now it would have reloaded the page.
refresh();
