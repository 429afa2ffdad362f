// The marker that leads to a new message which is out of sight: scrolled away, or behind the drawer.

import * as drawer from "./drawer.js";
import { gist } from "./transcript.js";

const scroller = document.getElementById("scroller");
const inChat = document.getElementById("marker");
const inDrawer = document.getElementById("drawer-marker");
let unseen = null; // The id of the message that the marker leads to.

/** Returns whether the chat is uncovered, and scrolled to where this message is. */
export function isInSight(entry) {
  const [box, frame] = [entry.getBoundingClientRect(), scroller.getBoundingClientRect()];
  return !drawer.isOpen() && box.top + Math.min(box.height, frame.height) / 2 < frame.bottom;
}

/** Shows the marker that the person can see, or none once its message has been in sight. */
export function draw() {
  const entry = document.getElementById(unseen);
  if (!entry || isInSight(entry)) unseen = null;
  const shown = unseen && (drawer.isOpen() ? inDrawer : inChat);
  for (const marker of [inChat, inDrawer]) {
    marker.hidden = marker !== shown;
    marker.lastChild.textContent = marker.hidden ? "" : gist(entry).filter(Boolean).join(": ");
  }
}

/** Marks a new message until it has been in sight. Only a later ring takes the marker from a ring. */
export function pointTo(entry) {
  const isRing = (each) => each?.matches("[data-unasked]");
  if (isRing(entry) || !isRing(document.getElementById(unseen))) unseen = entry.id;
}

for (const marker of [inChat, inDrawer]) {
  marker.addEventListener("click", () => drawer.showChat(document.getElementById(unseen)));
}
scroller.addEventListener("scroll", () => unseen && draw());
document.getElementById("drawer").addEventListener("close", draw);
document.getElementById("open-drawer").addEventListener("click", draw);
