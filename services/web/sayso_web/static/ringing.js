// Makes a reminder or a digest heard: by a chime, and by the browser's notification if it is not being looked at.

import { showChat } from "./drawer.js";
import { isInSight } from "./marker.js";
import { gist } from "./transcript.js";

const CHIME_HERTZ = [880, 1320];
const LATEST_CHIME_MS = 2000;
const offer = document.getElementById("notify");
let audio = null;

// Safari on a phone has no notifications for a page.
const permission = () => window.Notification?.permission;

async function chime(id) {
  const askedAt = Date.now();
  audio ??= new AudioContext();
  // Until the page has been used, this waits. Another tab may have chimed already.
  await audio.resume();
  if (Date.now() - askedAt > LATEST_CHIME_MS || localStorage.getItem("chimed") === id) return;
  localStorage.setItem("chimed", id);
  for (const [place, frequency] of CHIME_HERTZ.entries()) {
    const start = audio.currentTime + place * 0.18;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.25, start).exponentialRampToValueAtTime(0.001, start + 0.8);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.8);
  }
}

function notify(entry) {
  const [title, body] = gist(entry);
  try {
    // The tag makes one notification of those from several tabs.
    new Notification(title, { body, tag: entry.id }).addEventListener("click", () => {
      window.focus();
      showChat(entry);
    });
  } catch {
    // Chrome on Android grants the permission, and then refuses a page's own notification.
  }
}

/** Rings for the messages that have just come unasked, with one chime for them all. */
export function ring(entries) {
  if (entries.length) chime(entries.at(-1).id);
  const isWatched = (entry) => !document.hidden && document.hasFocus() && isInSight(entry);
  if (permission() === "granted") entries.filter((entry) => !isWatched(entry)).forEach(notify);
}

offer.hidden = permission() !== "default";
offer.addEventListener("click", async () => (offer.hidden = (await Notification.requestPermission()) !== "default"));
// Safari lets a page make sound only if that began with a gesture.
addEventListener("click", () => (audio ??= new AudioContext()).resume(), { once: true });
