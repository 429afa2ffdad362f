// What an empty chat shows: examples, and an offer of the browser's time zone if Sayso has another.

import * as composer from "./composer.js";

const HALF_YEAR_MS = 182 * 24 * 3600 * 1000;
const welcome = document.getElementById("welcome");
const offer = document.getElementById("zone");

export function show(isEmpty) {
  if (isEmpty) welcome.hidden = false;
  else welcome.remove();
}

/** Returns what a zone's clocks show now and in the other season, or null if the browser does not know the zone. */
function clocks(timeZone, now) {
  try {
    return [now, now + HALF_YEAR_MS].map((at) => new Date(at).toLocaleString("en", { timeZone })).join();
  } catch {
    return null;
  }
}

const [here, now] = [Intl.DateTimeFormat().resolvedOptions().timeZone, Date.now()];
// A browser that hides its zone says UTC.
offer.hidden = !here || here === "UTC" || [null, clocks(offer.dataset.zone, now)].includes(clocks(here, now));
offer.querySelector("button").textContent = `Use ${here}`;

welcome.addEventListener("click", ({ target }) => {
  if (target.matches(".example")) composer.write(target.textContent);
  if (target.matches("#zone button")) composer.send(`/timezone ${here}`);
});
