// The chat page: follows the server's updates, and passes taps on.

import * as composer from "./composer.js";
import * as drawer from "./drawer.js";
import * as inbox from "./inbox.js";
import * as marker from "./marker.js";
import { ring } from "./ringing.js";
import { explain, newId, post, updates } from "./server.js";
import { dropToasts, toast } from "./toast.js";
import * as todos from "./todos.js";
import * as transcript from "./transcript.js";
import * as unread from "./unread.js";
import * as welcome from "./welcome.js";

const LONGEST_PAUSE_MS = 4000;
const WORKING = ["approved", "accepted", "queued", "executing"];
const byId = (id) => document.getElementById(id);

let mark = null;
let today = null;
let connection = null;
let failures = 0;

/** Draws attention to messages that have just come or changed. */
function heed(changes) {
  const rings = [];
  for (const { id, begins } of changes) {
    const entry = byId(id);
    if (!entry) continue;
    if (begins) dropToasts(); // They were about something earlier.
    const isEchoed = drawer.echo(entry);
    if (begins && !isEchoed && !entry.matches(".mine")) marker.pointTo(entry);
    if (begins && entry.matches("[data-unasked]")) rings.push(entry);
  }
  marker.draw();
  ring(rings);
}

function show(update) {
  transcript.announce(mark !== null && !update.earlier);
  if (update.earlier) transcript.startAgain(update.earlier);
  if (today && update.today && update.today !== today) transcript.showDays();
  today = update.today ?? today;
  if (update.entries) transcript.showNews(update.entries);
  if (update.working) transcript.showWorking(update.working);
  if ("typing" in update) byId("typing").hidden = !update.typing;
  if ("name" in update) document.querySelector(".account .name").textContent = update.name;
  if ("interpreter" in update) byId("interpreter").hidden = !update.interpreter;
  if (update.inbox) inbox.show(update.inbox);
  if (update.controls) todos.showControls(update.controls);
  if ("todos" in update) todos.showOverview(update.todos);
  // A change may be one that only a search or a chosen list shows.
  if ("todos" in update || update.todos_changed || update.entries) {
    todos.refresh();
    transcript.dropSpentButtons().catch(() => {}); // The next update asks again.
  }
  welcome.show(transcript.isEmpty());
  if (mark && update.entries) heed(update.entries);
  const news = mark && update.entries ? update.entries.filter(({ begins }) => begins) : [];
  mark = update.mark ?? mark;
  unread.count(mark, news.length);
}

async function listen() {
  for await (const update of updates(mark, connection)) {
    show(update);
    failures = 0;
    byId("reconnecting").hidden = true;
  }
}

/** Listens once no other hidden tab does, since a browser opens only six connections to a server. */
function listenInTurn({ signal }) {
  if (navigator.locks) return navigator.locks.request("listening", { signal }, listen);
  // A page served over plain HTTP from another machine has no locks.
  return new Promise((wake) => signal.addEventListener("abort", wake));
}

async function follow() {
  while (true) {
    connection = new AbortController();
    await (document.hidden ? listenInTurn(connection) : listen()).catch(() => {}); // However it ends, it is tried again.
    // A stream that worked is opened again at once, and only a failure of that is worth showing.
    byId("reconnecting").hidden = failures === 0;
    await new Promise((wake) => setTimeout(wake, Math.min(failures++ * 500, LONGEST_PAUSE_MS)));
  }
}

async function tap(button, notice) {
  const buttons = button.parentElement;
  if (buttons.hasAttribute("aria-busy")) return;
  buttons.setAttribute("aria-busy", "true");
  try {
    const response = await post("/chat/taps", { id: newId(), data: button.dataset.tap });
    const tapped = await response.json();
    const preview = WORKING.includes(tapped.verdict) && buttons.closest(".preview");
    // A preview says so itself. If its result came first, it has left the page and nothing is shown.
    if (preview) transcript.showApproved(preview);
    toast(notice, preview ? "" : tapped.toast);
  } catch (error) {
    toast(notice, explain(error));
  } finally {
    buttons.removeAttribute("aria-busy");
  }
}

function copy(address) {
  getSelection().selectAllChildren(address);
  // Not `navigator.clipboard`, which a page served over plain HTTP lacks.
  if (document.execCommand("copy")) toast(byId("toast"), "Copied");
}

byId("receipt").addEventListener("click", ({ target }) => target.matches("[data-tap]") && tap(target, byId("todo-toast")));
byId("scroller").addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.matches("[data-tap]")) tap(button, byId("toast"));
  if (button?.matches("#earlier")) transcript.showEarlier().catch((error) => toast(byId("toast"), explain(error)));
  if (button?.matches(".copy")) copy(button.previousElementSibling);
  if (button?.matches("[data-reply]")) composer.replyTo({ id: button.closest(".entry").id, words: button.dataset.reply });
});

addEventListener("visibilitychange", () => {
  failures = 0;
  connection.abort();
});
follow();
