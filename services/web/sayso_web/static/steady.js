// Disables each button that acts for half a second after it appears, moves or is uncovered, so that a tap which was
// aimed at something else cannot land on it. It watches the page, so other code need not report what it changes.

const HOLD_MS = 500;
const ACTING = "[data-tap], [data-verb], #send, form[method=post] button";
const FLOATING = ".toasts > :not([hidden])";

const lastSeen = new WeakMap(); // For each button, where it was at the last look.
const held = new WeakMap(); // For each button that is disabled by this module, the timer that releases it.
let parked = null; // A held button that had the focus, and the element that keeps the focus for it.
let pressedEarly = null; // A button that was still disabled when the pointer went down on it.

/** Returns the element that has the focus, or the held button that is about to get it back. */
export const focusedControl = () => (parked?.keeper === document.activeElement ? parked.button : document.activeElement);

function hold(button) {
  if (button.disabled && !held.has(button)) return; // It is disabled for some other reason, and stays so.
  if (button === document.activeElement) {
    parked = { button, keeper: button.closest("[tabindex]") ?? document.body };
    button.blur();
    parked.keeper.focus({ preventScroll: true });
  }
  clearTimeout(held.get(button));
  held.set(button, setTimeout(release, HOLD_MS, button));
  button.disabled = true;
}

function release(button) {
  held.delete(button);
  button.disabled = false;
  if (button.autofocus && document.activeElement === document.body) button.focus(); // It was held as the page loaded.
  if (parked?.button !== button) return;
  if (focusedControl() === button) button.focus({ preventScroll: true });
  parked = null;
}

function holdAll(within = document) {
  for (const button of within.querySelectorAll(ACTING)) hold(button);
}

/** Scrolls on the page's own behalf, which unlike the person's scrolling takes them by surprise. */
export function scrollToStart(scroller) {
  if (scroller.scrollTop) holdAll(scroller);
  scroller.scrollTop = 0;
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Returns where a button is on the screen, what decides its place apart from scrolling, and whether it is covered. */
function locate(button, dialog, floating) {
  const box = button.getBoundingClientRect();
  let [top, heights] = [box.top, ""];
  for (let around = button.parentElement; around; around = around.parentElement) {
    top += around.scrollTop;
    if (around.scrollHeight > around.clientHeight) heights += ` ${around.scrollHeight}`;
  }
  const isBehind = dialog ? !dialog.contains(button) : false;
  const isUnder = floating.some((cover) => overlap(box, cover));
  const isFolded = Boolean(button.closest("details:not([open])")); // It keeps its size there.
  return { box, top, heights, covered: document.hidden || !box.width || isBehind || isUnder || isFolded };
}

function hasMoved(was, now) {
  const differ = (a, b) => Math.abs(a - b) > 1;
  // If nothing but a scroll position is different, the person has scrolled and knows where things are.
  const isOnlyScrolled = !differ(was.top, now.top) && was.heights === now.heights;
  return differ(was.box.left, now.box.left) || (differ(was.box.top, now.box.top) && !isOnlyScrolled);
}

function look() {
  const dialog = document.querySelector("dialog[open]");
  const floating = [...(dialog ?? document).querySelectorAll(FLOATING)].map((cover) => cover.getBoundingClientRect());
  // All are measured before any is changed, so that the page is laid out once.
  const places = [...document.querySelectorAll(ACTING)].map((button) => [button, locate(button, dialog, floating)]);
  for (const [button, now] of places) {
    const was = lastSeen.get(button);
    lastSeen.set(button, now);
    if (!was || hasMoved(was, now) || (was.covered && !now.covered)) hold(button);
  }
}

function refuse(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

const watched = { subtree: true, childList: true, characterData: true, attributeFilter: ["hidden", "open", "style"] };
new MutationObserver(look).observe(document.body, watched);
for (const type of ["resize", "scroll", "animationend", "visibilitychange"]) addEventListener(type, look, true);
// Another window may have covered this one.
addEventListener("focus", () => holdAll());

addEventListener("pointerdown", ({ target }) => {
  look();
  pressedEarly = target.closest("button:disabled");
}, true);
addEventListener("click", (event) => {
  if (event.detail && pressedEarly?.contains(event.target)) refuse(event);
}, true);
// A key that is held down would press whatever gets the focus next.
addEventListener("keydown", (event) => {
  if (event.repeat && ["Enter", " "].includes(event.key) && event.target.matches(ACTING)) refuse(event);
}, true);
look();
