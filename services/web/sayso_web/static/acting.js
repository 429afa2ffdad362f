// Sends what the person does in the todo list to the server, and says what became of it.

import * as drawer from "./drawer.js";
import { explain, newId, post } from "./server.js";
import { toast } from "./toast.js";

export const notice = document.getElementById("todo-toast");
const TAKEN = ["asked", "approved", "referred", "awaited", "queued", "executing", "succeeded"];
const SPENT = ["ended", "closed"];
const unsettled = new Map(); // The id of each request that may have been taken. Sent again, it counts once.

/** Returns what binds a request to the todo in this row as it is shown now. */
export const asShown = ({ dataset: { number, revision, due } }) => ({ number, revision, due });

/**
 * Asks for the verb, for these todos as they were shown. Returns whether it was taken.
 * A second click on a `button` as it was drawn is a repeat, unless the first has come to nothing, as by a Decline.
 */
export async function send(verb, todos, fields = {}, button = {}) {
  const each = (name) => todos.map((todo) => todo[name]).join();
  const path = todos.length ? `/todos/${each("number")}/${verb}` : `/todos/${verb}`;
  const body = todos.length ? { revision: each("revision"), due: each("due"), ...fields } : fields;
  const key = JSON.stringify([path, body]);
  if (!unsettled.has(key)) unsettled.set(key, newId());
  const isRepeat = "requestId" in button;
  button.requestId ??= unsettled.get(key);
  try {
    const { verdict, toast: words } = await (await post(path, { id: button.requestId, ...body })).json();
    unsettled.delete(key);
    if (!TAKEN.includes(verdict)) delete button.requestId;
    if (isRepeat && SPENT.includes(verdict)) return await send(verb, todos, fields, button);
    toast(notice, words);
    if (verdict === "asked") drawer.showChat();
    return TAKEN.includes(verdict);
  } catch (error) {
    if (error.status < 500) unsettled.delete(key);
    toast(notice, explain(error));
    return false;
  }
}
