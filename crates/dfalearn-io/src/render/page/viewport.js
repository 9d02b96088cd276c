// Pans and zooms the drawing, by mouse, touch and keyboard.

const canvas = getElement("canvas", HTMLDivElement);
const picture = getElement("picture", HTMLDivElement);
/** The scale at which the drawing's 14-pixel text has 11 pixels. */
const MIN_READABLE_SCALE = 11 / 14;
const ZOOM_STEP = 1.25;
const PAN_STEP = 80;
/** A pointer that moves more pixels than this is dragging, not clicking. */
const MAX_CLICK_DISTANCE = 5;

let transform = { x: 0, y: 0, scale: 1 };
/** @type {Map<number, {x: number, y: number}>} The client coordinates of each pressed pointer. */
const pointers = new Map();
let dragDistance = 0;

/** @param {typeof transform} next */
function setTransform(next) {
  transform = next;
  picture.style.transform = `translate(${next.x}px, ${next.y}px) scale(${next.scale})`;
}

/** @param {number} x @param {number} y */
function panBy(x, y) {
  setTransform({ ...transform, x: transform.x + x, y: transform.y + y });
}

/**
 * Multiplies the scale by `factor`. The point at `x` and `y` in the canvas stays fixed.
 * @param {number} factor
 */
function zoomBy(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(Math.max(transform.scale * factor, 0.02), 8);
  const ratio = scale / transform.scale;
  setTransform({ x: x - ratio * (x - transform.x), y: y - ratio * (y - transform.y), scale });
}

/** Centres the drawing at the largest scale at which it fits, or at `minScale` if that is larger. */
function fitToCanvas(minScale = 0) {
  const [width, height] = [picture.offsetWidth, picture.offsetHeight];
  const scale = Math.max(Math.min(canvas.clientWidth / width, canvas.clientHeight / height, 1.4), minScale);
  setTransform({ x: (canvas.clientWidth - scale * width) / 2, y: (canvas.clientHeight - scale * height) / 2, scale });
}

/** Pans by the least distance that brings `element` into the canvas. @param {Element | null | undefined} element */
function panIntoView(element) {
  if (!element) return;
  const [inner, outer] = [element.getBoundingClientRect(), canvas.getBoundingClientRect()];
  /** @type {(before: number, after: number) => number} Takes the overflow on each side. */
  const computeShift = (before, after) => (before > 0 ? before + PAN_STEP / 2 : after > 0 ? -after - PAN_STEP / 2 : 0);
  panBy(computeShift(outer.left - inner.left, inner.right - outer.right), computeShift(outer.top - inner.top, inner.bottom - outer.bottom));
}

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect();
  // A pinch on a touchpad arrives as a wheel event with `ctrlKey`, in smaller steps.
  zoomBy(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), event.clientX - left, event.clientY - top);
}, { passive: false });

canvas.addEventListener("pointerdown", (event) => {
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  dragDistance = 0;
});
for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
  window.addEventListener(type, (event) => pointers.delete(event.pointerId));
}
window.addEventListener("pointermove", (event) => {
  const previous = pointers.get(event.pointerId);
  if (!previous) return;
  const current = { x: event.clientX, y: event.clientY };
  const other = [...pointers.values()].find((pointer) => pointer !== previous);
  pointers.set(event.pointerId, current);
  dragDistance += Math.hypot(current.x - previous.x, current.y - previous.y);
  if (!other) return panBy(current.x - previous.x, current.y - previous.y);
  const [before, after] = [previous, current].map(({ x, y }) => Math.max(Math.hypot(x - other.x, y - other.y), 1));
  const { left, top } = canvas.getBoundingClientRect();
  zoomBy(after / before, other.x - left, other.y - top);
});

/** @type {Record<string, () => void>} */
const keyActions = {
  ArrowLeft: () => panBy(PAN_STEP, 0),
  ArrowRight: () => panBy(-PAN_STEP, 0),
  ArrowUp: () => panBy(0, PAN_STEP),
  ArrowDown: () => panBy(0, -PAN_STEP),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: () => fitToCanvas(),
};
canvas.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keyActions, event.key)) return;
  event.preventDefault();
  keyActions[event.key]();
});
getElement("zoom-in", HTMLButtonElement).addEventListener("click", keyActions["+"]);
getElement("zoom-out", HTMLButtonElement).addEventListener("click", keyActions["-"]);
getElement("fit", HTMLButtonElement).addEventListener("click", keyActions[0]);

