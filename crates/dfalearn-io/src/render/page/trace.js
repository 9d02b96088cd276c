// Splits a typed trace into symbols as `classify` does, runs it, and describes the result.

/** @typedef {{path: Transition[], state: number, length: number, failedName?: string}} Run `state` is the last that is reached. */

const MAX_LISTED_NAMES = 8;
/** The largest number of parts that the separator splits one name into. */
const maxNameParts = model.alphabet.reduce((max, name) => Math.max(max, splitText(name).length), 1);

/** @param {string} text */
function splitText(text) {
  if (model.separator === "") return [...text].filter((name) => !model.skipsWhitespace || name.trim() !== "");
  if (model.skipsWhitespace) return text.split(/\s+/).filter((part) => part !== "");
  return text === "" ? [] : text.split(model.separator);
}

/**
 * Returns the names in `text`. Parts that are not symbols are joined if that gives one, since a name may contain the separator.
 * @param {string} text
 */
function parseNames(text) {
  const parts = splitText(text);
  const names = [];
  for (let start = 0; start < parts.length; ) {
    const candidates = parts.slice(start, start + maxNameParts).map((_, index) => {
      const name = parts.slice(start, start + index + 1).join(model.separator);
      return symbolsByName.has(name) ? name : name.trim() || name;
    });
    const index = Math.max(candidates.findIndex((name) => symbolsByName.has(name)), 0);
    names.push(candidates[index]);
    start += index + 1;
  }
  return names;
}

/**
 * @param {string[]} names
 * @returns {Run}
 */
function runTrace(names) {
  /** @type {Run} */
  const run = { path: [], state: 0, length: names.length };
  for (const name of names) {
    const transition = listTransitions(run.state).find(({ symbol }) => model.alphabet[symbol] === name);
    if (!transition) return { ...run, failedName: name };
    run.path.push(transition);
    run.state = transition.target;
  }
  return run;
}

/** @param {number} state */
function describeExpected(state) {
  const names = [...new Set(listInputs(listTransitions(state)))].map(quoteName);
  const listed = names.length > MAX_LISTED_NAMES ? [...names.slice(0, MAX_LISTED_NAMES), "…"] : names;
  return `Expected: ${[...listed, ...(model.states[state].accepts ? ["the end"] : [])].join(", ") || "nothing"}.`;
}

/** @param {Run} run */
function describeRun({ path, state, length, failedName }) {
  const { accepts, output } = model.states[state];
  const isComplete = failedName === undefined;
  let position = `It ends in state ${state}.`;
  if (!isComplete) {
    const cause = symbolsByName.has(failedName) ? `cannot follow in state ${state}` : "is not in the alphabet";
    position = `Step ${path.length + 1}, ${quoteName(failedName)}, ${cause}. ${describeExpected(state)}`;
  } else if (!accepts && ["dfa", "stochastic", "detector"].includes(model.kind)) {
    position = `It stops early, in state ${state}. ${describeExpected(state)}`;
  }
  switch (model.kind) {
    case "dfa":
      return `${isComplete && accepts ? "Accepted" : "Rejected"}. ${position}`;
    case "moore":
      return `Output: ${quoteName(isComplete ? output : null)}. ${position}`;
    case "mealy":
    case "stochastic-mealy": {
      const outputs = Array.from({ length }, (_, index) => path[index]?.output ?? null);
      return `${model.kind === "mealy" ? "Outputs" : "Likeliest outputs"}: ${outputs.map(quoteName).join(" ") || "none"}. ${position}`;
    }
    case "detector":
      return `Path only, no verdict: \`dfalearn classify\` also weighs counts, rarity and durations. ${position}`;
    default:
      return `Path only: \`dfalearn classify\` gives the probability. ${position}`;
  }
}

/**
 * Returns the symbols that can complete the last name in `text`, or follow it, each with the resulting text.
 * @param {string} text
 */
function listCompletions(text) {
  const names = parseNames(text);
  const { path, state } = runTrace(names);
  const fragment = names.slice(path.length).join(model.separator).trim().toLowerCase();
  const candidates = new Set(listInputs(listTransitions(state)).filter((name) => name.toLowerCase().includes(fragment)));
  return [...candidates].map((name) => ({ name, text: [...listInputs(path), name].join(model.separator) }));
}

