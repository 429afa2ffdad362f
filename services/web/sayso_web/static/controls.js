// What the controls around the todo list offer: the person's lists, and only what the person may use.

const panel = document.getElementById("todos");
const chooser = document.getElementById("lists");
const choice = document.getElementById("list-choice").content.firstElementChild;
let allowed = [];

/** Returns the name of the list that is shown, which is empty for all todos. */
export const chosenList = () => chooser.querySelector(":checked")?.value ?? "";

export function showAllowed(within) {
  for (const control of within.querySelectorAll("[data-needs]")) control.hidden = !allowed.includes(control.dataset.needs);
}

function drawChoice({ name, open_count }) {
  const label = choice.cloneNode(true);
  label.querySelector("input").value = name;
  label.querySelector("bdi").textContent = name || "All";
  label.querySelector(".count").textContent = open_count || "";
  return label;
}

export function show(controls) {
  ({ allowed } = controls);
  showAllowed(panel);
  const [chosen, hadFocus] = [chosenList(), chooser.contains(document.activeElement)];
  chooser.replaceChildren(...[{ name: "" }, ...controls.lists].map(drawChoice));
  chooser.hidden = !controls.lists.length;
  const inputs = [...chooser.querySelectorAll("input")];
  const kept = inputs.find((input) => input.value === chosen) ?? inputs[0];
  kept.checked = true;
  if (hadFocus) kept.focus({ preventScroll: true });
  document.getElementById("list-names").replaceChildren(...controls.lists.map(({ name }) => new Option(name)));
}
