// What the controls around the todo list offer: the person's lists, and only what the person may use.

const panel = document.getElementById("todos");
const chooser = document.getElementById("lists");
const choice = document.getElementById("list-choice").content.firstElementChild;
const sharing = document.getElementById("shared-with");
let allowed = [];
let lists = [];

/** Returns the name of the list that is shown, which is empty for all todos. */
export const chosenList = () => chooser.querySelector(":checked")?.value ?? "";

export function showAllowed(within) {
  for (const control of within.querySelectorAll("[data-needs]")) control.hidden = !allowed.includes(control.dataset.needs);
}

/** Returns a list's name, and who else sees what is put on it. */
export const listLabel = (list) => (readers(list) ? `${list.name} (shared with ${readers(list)})` : list.name);

const readers = ({ members = [], invited = [] } = {}) =>
  [...members.map(({ name }) => name), ...invited.map((name) => `${name} once they accept`)].join(", ");

const sharedWith = (list) => readers(list) && `Shared with ${readers(list)}`;

/** Makes a line say who else sees the list of this name, or hides it if nobody does. */
function showMembers(line, name) {
  const list = lists.find((each) => !each.name.localeCompare(name.trim(), "en", { sensitivity: "base" }));
  line.textContent = sharedWith(list);
  line.hidden = !line.textContent;
}

/** Says who else sees the list that is shown, and the one to which the open editor would save. */
export function showSharing() {
  showMembers(sharing, chosenList());
  const editor = panel.querySelector(".editor");
  if (editor) showMembers(editor.querySelector(".shared-with"), editor.elements.list.value);
}

function drawChoice(list) {
  const { name, open_count } = list;
  const label = choice.cloneNode(true);
  if (readers(list)) label.title = sharedWith(list);
  else label.querySelector(".icon").remove();
  label.querySelector("input").value = name;
  label.querySelector("bdi").textContent = name || "All";
  label.querySelector(".count").textContent = open_count || "";
  return label;
}

export function show(controls) {
  ({ allowed, lists } = controls);
  showAllowed(panel);
  const [chosen, hadFocus] = [chosenList(), chooser.contains(document.activeElement)];
  chooser.replaceChildren(...[{ name: "" }, ...controls.lists].map(drawChoice));
  chooser.hidden = !controls.lists.length;
  const inputs = [...chooser.querySelectorAll("input")];
  const kept = inputs.find((input) => input.value === chosen) ?? inputs[0];
  kept.checked = true;
  if (hadFocus) kept.focus({ preventScroll: true });
  showSharing();
  const options = controls.lists.map((list) => new Option(listLabel(list), list.name));
  document.getElementById("list-names").replaceChildren(...options);
}

chooser.addEventListener("input", showSharing);
