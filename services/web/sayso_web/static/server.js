// Requests to the web service. Each names the person whom this page was made for, and is refused for anybody else.

export const { visitor } = document.body.dataset;

const PATIENCE_MS = 20_000;
const SILENCE_MS = 40_000; // More than two of the server's heartbeats.
const UNREACHABLE = "Sayso cannot be reached. Try again in a moment.";

/** A failed request, with the server's own reason. Only with a status below 500 is it certain that nothing was done. */
class Failure extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

export const explain = (error) => (error instanceof Failure ? error.message : UNREACHABLE);

// Not `randomUUID`, which a page served over plain HTTP lacks.
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const addressOf = (path, query) => `${path}?${new URLSearchParams({ ...query, visitor })}`;

/** Gives way to the page that says why this one is signed out. It never settles, so its caller goes no further. */
const leave = () => new Promise(() => location.replace(addressOf("/")));

async function request(address, options) {
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
  if (response.ok) return response;
  if (response.status === 401) return leave();
  // Anything but plain text is a proxy's page.
  const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Failure(response.status, isOurs ? await response.text() : UNREACHABLE);
}

export const get = async (path, query) => (await request(addressOf(path, query))).json();
export const post = (path, fields) => request(addressOf(path), { method: "POST", body: new URLSearchParams(fields) });

/** Yields each update after `mark`, until the stream ends, goes silent or is aborted. */
export async function* updates(mark, controller) {
  const watchSilence = () => setTimeout(() => controller.abort(), SILENCE_MS);
  let silence = watchSilence();
  try {
    const response = await request(addressOf("/chat/updates", mark && { after: mark }), { signal: controller.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk; !(chunk = await reader.read()).done; ) {
      clearTimeout(silence);
      silence = watchSilence();
      const events = (unfinished + chunk.value).split("\n\n");
      unfinished = events.pop();
      for (const event of events) if (event.startsWith("data:")) yield JSON.parse(event.slice("data:".length));
    }
  } finally {
    clearTimeout(silence);
    controller.abort();
  }
}
