// Connects the controls to the drawing and the panel.

const slider = getElement("level", HTMLInputElement);
const traceInput = getElement("word", HTMLInputElement);
const searchInput = getElement("search", HTMLInputElement);
const MAX_COMPLETIONS = 12;

/** @type {{state: number, paths: Transition[][]} | null} */
let selection = null;

/** @type {PanelActions} */
const actions = {
  onTrace(text) {
    traceInput.value = text;
    updateTrace();
  },
  onSelect(state) {
    selection = { state, paths: findPaths(state, EXAMPLE_COUNT) };
    searchInput.value = "";
    updatePanel();
    updateTrace();
    panIntoView(findVertex(state));
  },
};

/** Stores the controls in the history entry, so that Back and Reload restore them together with the drawing. */
function saveControls() {
  history.replaceState({ title: model.title, level: slider.valueAsNumber, trace: traceInput.value }, "");
}

/** Marks the typed trace, or else the first path to the selected state, and updates the result and the completions. */
function updateTrace() {
  const text = traceInput.value;
  const run = text === "" ? null : runTrace(parseNames(text));
  const isDrawn = markPath(run?.path ?? selection?.paths[0] ?? null);
  const hiddenNote = isDrawn ? "" : " Part of its path is not drawn at this level of detail.";
  getElement("result", HTMLParagraphElement).textContent = run ? describeRun(run) + hiddenNote : "";
  const completions = run || document.activeElement === traceInput ? listCompletions(text) : [];
  const buttons = completions.slice(0, MAX_COMPLETIONS).map((completion) =>
    createButton(completion.name.trim() === completion.name ? completion.name : quoteName(completion.name), () => {
      actions.onTrace(completion.text);
      traceInput.focus();
    }),
  );
  getElement("completions", HTMLParagraphElement).replaceChildren(...(buttons.length > 0 ? ["Next: ", ...buttons] : []));
  if (run) panIntoView(findVertex(run.state));
}

function updatePanel() {
  const query = searchInput.value.trim();
  const found = query === "" ? [] : searchTransitions(query);
  const isDrawn = markElements("edges", found.map(getEdgeKey), "found");
  markElements("states", selection ? [selection.state] : [], "selected");
  if (query === "") return showPanel(selection ? describeState(selection.state, selection.paths, actions) : []);
  showPanel([
    createTextElement("h2", `Transitions that match: ${found.length}`),
    createTextElement("p", isDrawn ? "" : "Some are not drawn at this level of detail."),
    createTransitionList(found, "source", actions),
  ]);
  panIntoView(picture.querySelector(".found rect"));
}

/** Fits the drawing, but keeps it at `minScale` or more, with the initial state in view. @param {number} minScale */
function resetView(minScale) {
  fitToCanvas(minScale);
  panIntoView(findVertex(0));
}

/** @param {number} minScale */
function updateLevel(minScale) {
  showLevel(slider.valueAsNumber);
  updatePanel();
  updateTrace();
  resetView(minScale);
}

function closePanel() {
  selection = null;
  searchInput.value = "";
  updatePanel();
  updateTrace();
}

/** Selects the state whose circle or box contains the target of `event`. @param {Event} event */
function selectEventTarget({ target }) {
  const vertex = target instanceof Element && target.closest("[data-states]");
  if (vertex) actions.onSelect(Number(readKeys(vertex, "states")[0]));
}

canvas.addEventListener("click", (event) => dragDistance <= MAX_CLICK_DISTANCE && selectEventTarget(event));
canvas.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && selectEventTarget(event));
picture.addEventListener("focusin", ({ target }) => target instanceof Element && panIntoView(target));
window.addEventListener("keydown", (event) => event.key === "Escape" && closePanel());
window.addEventListener("resize", () => resetView(MIN_READABLE_SCALE));
getElement("close", HTMLButtonElement).addEventListener("click", closePanel);
searchInput.addEventListener("input", updatePanel);
slider.addEventListener("input", () => updateLevel(0));
slider.addEventListener("change", saveControls);
traceInput.addEventListener("input", updateTrace);
traceInput.addEventListener("focus", updateTrace);
traceInput.addEventListener("keydown", (event) => {
  if (event.key === "Enter") actions.onTrace(listCompletions(traceInput.value)[0]?.text ?? traceInput.value);
});
traceInput.addEventListener("blur", saveControls);
window.addEventListener("beforeunload", saveControls);

document.title = getElement("title", HTMLHeadingElement).textContent = model.title;
const firstNames = listInputs(findPaths(Math.min(3, model.states.length - 1), 1)[0] ?? listTransitions(0).slice(0, 1));
traceInput.placeholder = `such as ${firstNames.join(model.separator)} (Enter completes a name)`;
const savedControls = history.state?.title === model.title ? history.state : { level: model.initialLevel, trace: "" };
slider.max = String(model.levels.length - 1);
slider.disabled = model.levels.length === 1;
slider.value = String(savedControls.level);
traceInput.value = savedControls.trace;
updateLevel(MIN_READABLE_SCALE);
