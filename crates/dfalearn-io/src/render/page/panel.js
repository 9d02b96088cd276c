// The side panel, which describes the selected state or lists the results of a search.

/** @typedef {{onTrace: (text: string) => void, onSelect: (state: number) => void}} PanelActions */

const EXAMPLE_COUNT = 3;
const MAX_LISTED_TRANSITIONS = 200;

/** @param {string} tag @param {string} text */
function createTextElement(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** @param {string} text @param {() => void} onClick */
function createButton(text, onClick) {
  const button = createTextElement("button", text);
  button.addEventListener("click", onClick);
  return button;
}

/** @param {string} id @param {HTMLElement[]} children */
function createList(id, children) {
  const list = Object.assign(document.createElement("ul"), { id });
  for (const child of children) list.appendChild(document.createElement("li")).append(child);
  return list;
}

/**
 * Returns a list of `transitions`, in which each selects the state at its `end`.
 * @param {Transition[]} transitions
 * @param {"source" | "target"} end
 * @param {PanelActions} actions
 */
function createTransitionList(transitions, end, actions) {
  const items = transitions.slice(0, MAX_LISTED_TRANSITIONS).map((transition) => {
    const { source, symbol, target, output, count, duration } = transition;
    const label = [model.alphabet[symbol], ...(output === null ? [] : [output])].join(" / ");
    const notes = [...(count === null ? [] : [`×${count}`]), ...(duration === null ? [] : [duration])];
    return createButton([`${source} → ${target}: ${label}`, ...notes].join(", "), () => actions.onSelect(transition[end]));
  });
  const omittedCount = transitions.length - items.length;
  return createList("transitions", omittedCount > 0 ? [...items, createTextElement("p", `… ${omittedCount} more`)] : items);
}

/** @param {number} state @param {Transition[][]} paths @param {PanelActions} actions */
function describeState(state, paths, actions) {
  const { accepts, output, endings } = model.states[state];
  let heading = `State ${state}`;
  if (model.kind === "dfa") heading += accepts ? " accepts" : " rejects";
  if (model.kind === "moore") heading += ` outputs ${quoteName(output)}`;
  const vertex = findVertex(state);
  const blockStates = vertex ? readKeys(vertex, "states") : [];
  const facts = [
    ...(endings === null ? [] : [`Of ${model.caseCount} cases, ${endings} end here.`]),
    ...(blockStates.length > 1 ? [`Its box stands for the states ${blockStates.join(", ")}.`] : []),
    ...(vertex ? [] : ["It is not drawn at this level of detail."]),
  ];
  const examples = paths.map((path) => {
    const names = listInputs(path);
    if (model.states[state].branches) {
      // A typed trace follows the likeliest outputs, so it may not take this path.
      return createTextElement("p", path.map((step, index) => `${names[index]} / ${step.output}`).join(" → "));
    }
    const text = names.join(model.separator === "" ? "" : " → ") || "(the empty word)";
    return createButton(text, () => actions.onTrace(names.join(model.separator)));
  });
  const hasCounts = model.caseCount !== null;
  return [
    createTextElement("h2", heading),
    createTextElement("p", facts.join(" ")),
    createTextElement("h2", `The model's ${hasCounts ? "likeliest" : "shortest"} paths to it`),
    ...(hasCounts ? [createTextElement("p", "They are computed from the model, and may occur in no case.")] : []),
    createList("examples", examples),
    createTextElement("h2", "Transitions from it"),
    createTransitionList(listTransitions(state, true), "target", actions),
  ];
}

/** Returns the transitions whose input or output contains `query`, in either case. @param {string} query */
function searchTransitions(query) {
  /** @type {(name: string | null) => boolean} */
  const matches = (name) => name?.toLowerCase().includes(query.toLowerCase()) ?? false;
  return model.states.flatMap((_, state) => listTransitions(state, true)).filter(({ symbol, target, output }) => {
    return matches(model.alphabet[symbol]) || matches(output ?? model.states[target].output);
  });
}

/** Shows `children` in the panel, or hides it if there are none. @param {HTMLElement[]} children */
function showPanel(children) {
  getElement("details", HTMLDivElement).replaceChildren(...children);
  getElement("panel", HTMLElement).hidden = children.length === 0;
}

