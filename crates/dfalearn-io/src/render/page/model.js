// The model's data. Names reach the page only as `textContent`, or in drawings that were escaped when they were rendered.

/**
 * @typedef {[symbol: number, target: number, output: string | null, count: number | null, duration: string | null]} TransitionData
 * @typedef {{accepts: boolean, dead: boolean, output: string | null, endings: number | null, next: TransitionData[], branches?: TransitionData[]}} StateData
 *
 * @typedef {object} PageData
 * @property {string} kind
 * @property {string} title
 * @property {string[]} alphabet
 * @property {string} separator The text between two symbols of a word.
 * @property {boolean} skipsWhitespace Whether white space is never a symbol.
 * @property {number | null} caseCount
 * @property {StateData[]} states
 * @property {{svg: string, caption: string[]}[]} levels
 * @property {number} initialLevel
 *
 * @typedef {{source: number, symbol: number, target: number, output: string | null, count: number | null, duration: string | null}} Transition
 */

/**
 * Returns the element with `id`, which must be an instance of `type`.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function getElement(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new TypeError(`#${id} is not an instance of ${type.name}`);
}

/** @type {PageData} */
const model = JSON.parse(getElement("model", HTMLScriptElement).text);
const symbolsByName = new Map(model.alphabet.map((name, symbol) => [name, symbol]));

/**
 * Returns the transitions from `source` that neither reject nor are unknown, the most frequent first.
 * @param {number} source
 * @param {boolean} allBranches If false, an input with several outputs has only its likeliest.
 * @returns {Transition[]}
 */
function listTransitions(source, allBranches = false) {
  const { next, branches = next } = model.states[source];
  return (allBranches ? branches : next)
    .map(([symbol, target, output, count, duration]) => ({ source, symbol, target, output, count, duration }))
    .filter(({ target, output }) => output !== null || !model.states[target].dead)
    .sort((left, right) => (right.count ?? 0) - (left.count ?? 0));
}

/** Returns the key of a transition in the drawing's `data-edges` attributes. @param {Transition} transition */
function getEdgeKey({ source, symbol, target }) {
  return `${source}:${symbol}:${target}`;
}

/** @param {string | null} name An input or an output, or `null` if it is unknown. */
function quoteName(name) {
  return name === null ? "unknown" : JSON.stringify(name);
}

/** @param {Transition[]} path */
function listInputs(path) {
  return path.map(({ symbol }) => model.alphabet[symbol]);
}

/**
 * Returns up to `pathCount` of the most probable paths to `target`, or of the shortest if the model has no counts.
 * @param {number} target
 * @param {number} pathCount
 */
function findPaths(target, pathCount) {
  /** @typedef {{state: number, cost: number, previous?: {candidate: Candidate, transition: Transition}}} Candidate */
  /** @type {Candidate[]} Sorted by decreasing cost. */
  const queue = [{ state: 0, cost: 0 }];
  /** @type {Transition[][]} */
  const paths = [];
  const visitCounts = model.states.map(() => 0);
  for (let candidate = queue.pop(); candidate && paths.length < pathCount; candidate = queue.pop()) {
    if (++visitCounts[candidate.state] > pathCount) continue;
    if (candidate.state === target) {
      const path = [];
      for (let step = candidate.previous; step; step = step.candidate.previous) path.push(step.transition);
      paths.push(path.reverse());
    }
    const transitions = listTransitions(candidate.state, true);
    const total = transitions.reduce((sum, { count }) => sum + (count ?? 0), (model.states[candidate.state].endings ?? 0) + 1);
    for (const transition of transitions.filter((next) => visitCounts[next.target] < pathCount)) {
      const cost = candidate.cost + (transition.count === null ? 1 : Math.log2(total / (transition.count + 0.001)));
      const index = queue.findIndex((other) => other.cost <= cost);
      queue.splice(index < 0 ? queue.length : index, 0, { state: transition.target, cost, previous: { candidate, transition } });
    }
  }
  return paths;
}

