// Shows a level of detail, and marks states and transitions in it.

/** @param {number} level */
function showLevel(level) {
  const { svg, caption } = model.levels[level];
  picture.innerHTML = svg;
  getElement("caption", HTMLSpanElement).textContent = caption.join(" ");
  for (const vertex of picture.querySelectorAll("[data-states]")) {
    vertex.setAttribute("tabindex", "0");
    vertex.setAttribute("role", "button");
    vertex.setAttribute("aria-label", `State ${readKeys(vertex, "states").join(", ")}`);
  }
}

/** @param {Element} element @param {"states" | "edges"} attribute */
function readKeys(element, attribute) {
  return element.getAttribute(`data-${attribute}`)?.split(" ") ?? [];
}

/** Returns the circle or box of `state`, if it is drawn. @param {number} state */
function findVertex(state) {
  return picture.querySelector(`[data-states~="${state}"]`);
}

/**
 * Sets `className` on exactly the elements whose `attribute` lists one of `keys`. Returns true if all keys are drawn.
 * @param {"states" | "edges"} attribute
 * @param {(string | number)[]} keys
 * @param {string} className
 */
function markElements(attribute, keys, className) {
  const markedKeys = new Set(keys.map(String));
  const hiddenKeys = new Set(markedKeys);
  for (const element of picture.querySelectorAll(`[data-${attribute}]`)) {
    const matches = readKeys(element, attribute).filter((key) => markedKeys.has(key));
    element.classList.toggle(className, matches.length > 0);
    for (const key of matches) hiddenKeys.delete(key);
  }
  return hiddenKeys.size === 0;
}

/** Marks `path`, or nothing if it is `null`. Returns true if all of it is drawn. @param {Transition[] | null} path */
function markPath(path) {
  const states = path ? [0, ...path.map(({ target }) => target)] : [];
  markElements("states", states, "traced");
  markElements("states", states.slice(-1), "last");
  return markElements("edges", path?.map(getEdgeKey) ?? [], "traced");
}

