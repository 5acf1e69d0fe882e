// The page as a person meets it: one tree across open shadow roots, with only what is shown.
// The files in this folder are joined in order of name, and run in Playwright's isolated world.

const QUESTIONS = {}; // name -> (arguments, root) => JSON data
const LOCATORS = {}; // name -> (arguments, root) => elements

// Answers hold for one question only, because the page moves on between questions.
let memos = new Map();
const memoized = (compute) => (node) => {
  if (!memos.has(compute)) memos.set(compute, new Map());
  const known = memos.get(compute);
  if (!known.has(node)) known.set(node, compute(node));
  return known.get(node);
};

const squash = (text) =>
  (text ?? "")
    .replace(/[\u200b\u00ad\ufeff]/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .normalize();
const clip = (text, most) => (text.length > most ? text.slice(0, most - 1).toWellFormed() + "…" : text);
const hasLetters = (text) => /\p{L}/u.test(text);
const styleOf = memoized((element) => getComputedStyle(element));
const classesOf = (element) => element.getAttribute("class") ?? "";
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

function childrenOf(node) {
  if (node.shadowRoot) return node.shadowRoot.childNodes;
  const assigned = node.localName === "slot" ? node.assignedNodes() : [];
  return assigned.length ? assigned : node.childNodes;
}

function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

const holds = (ancestor, element) => !!closest(element, (each) => each === ancestor);
const sizeOf = memoized((element) => element.getElementsByTagName("*").length);

function findAll(root, selector, found = []) {
  if (root.shadowRoot) findAll(root.shadowRoot, selector, found);
  for (const element of root.querySelectorAll("*")) {
    if (selector === "*" || element.matches(selector)) found.push(element);
    if (element.shadowRoot) findAll(element.shadowRoot, selector, found);
  }
  return found;
}

const NEVER_SHOWN = new Set(["script", "style", "template", "noscript", "head", "title", "datalist", "desc"]);

// False where nothing inside the element can show either.
const isRendered = memoized((element) => {
  if (NEVER_SHOWN.has(element.localName)) return false;
  if (element.checkVisibility()) return true;
  return styleOf(element).display === "contents" && isRendered(parentOf(element));
});

// Text kept for screen readers, folded away inside a box with no size, or waiting to slide or pop in.
const isClippedAway = memoized((element) => {
  const style = styleOf(element);
  const { overflow, position } = style;
  const floats = position === "absolute" || position === "fixed";
  if (overflow === "visible" && !floats) return false;
  if (style.display === "contents" || style.display === "inline" || element.matches("html,body")) return false;
  const box = element.getBoundingClientRect();
  if (floats && (/^inset\((50|100)%\)$/.test(style.clipPath) || (element.offsetWidth > 0 && box.width === 0)))
    return true;
  if (position === "fixed" && isParked(element)) return true;
  if (box.right + scrollX < -999 || box.bottom + scrollY < -999) return position === "absolute";
  return overflow !== "visible" && (box.width <= 1 || box.height <= 1) && !hasEscapingChild(element);
});

// No scrolling brings a fixed box into the window, though a drawer's handle may reach in.
function isParked(element) {
  const isOutside = (part) => {
    const box = part.getBoundingClientRect();
    return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  };
  const scrollsAlong = () => closest(parentOf(element), (each) => styleOf(each).transform !== "none");
  return isOutside(element) && !scrollsAlong() && findAll(element, "*").every(isOutside);
}

// A component's host often has no size, while its dialog or menu floats free of it.
const hasEscapingChild = (element) =>
  [...childrenOf(element)].some((child) => child.nodeType === 1 && styleOf(child).position === "fixed");

const isFoldedAway = memoized((element) => !!element && (isClippedAway(element) || isFoldedAway(parentOf(element))));

function hasBox(element) {
  if (!isRendered(element) || styleOf(element).visibility !== "visible") return false;
  if (styleOf(element).display === "contents") return true;
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0 && !isFoldedAway(element);
}

function liesUnder(element, other) {
  const box = element.getBoundingClientRect();
  const top = topElementAt(box.left + box.width / 2, box.top + box.height / 2);
  return top !== element && holds(other, top);
}

// Styled check boxes and file pickers hide the real input and show its label. A code editor shows its box.
function shownPartOf(element) {
  if (!element.matches("input[type=checkbox],input[type=radio]")) return editorAround(element) ?? element;
  const label = ownLabelsOf(element).find(hasBox);
  const { opacity, pointerEvents, clip } = styleOf(element);
  const isHidden = () => !hasBox(element) || opacity === "0" || pointerEvents === "none" || clip !== "auto";
  return label && (isHidden() || isCovered(element) || liesUnder(element, label)) ? label : element;
}

const isShown = memoized(
  (element) =>
    hasBox(element) ||
    !!editorAround(element) ||
    (element.matches("input[type=checkbox],input[type=radio]") && ownLabelsOf(element).some(hasBox)) ||
    (element.matches("input[type=file]") && isRendered(parentOf(element))),
);

const isInline = (element) => styleOf(element).display === "inline" || styleOf(element).display === "contents";

const WITHOUT_TEXT = "textarea,select,iframe,canvas,video,audio,object";

// The text nodes and elements that show directly inside an element.
function shownChildren(element) {
  if (element.matches(WITHOUT_TEXT)) return [];
  const closed = element.localName === "details" && !element.open;
  const showsText = !closed && styleOf(element).visibility === "visible";
  // A font size of 0 hides text. It is also a trick to drop the gaps between children, so their spaces stay.
  const isLegible = (text) => !text.data.trim() || styleOf(element).fontSize !== "0px";
  return [...childrenOf(element)].filter((child) =>
    child.nodeType === 3
      ? showsText && isLegible(child)
      : child.nodeType === 1 && isRendered(child) && !isClippedAway(child),
  );
}

// Whether something else would take a click anywhere on the element.
function isCovered(element, near = element) {
  const reaches = () => {
    const boxes = [...element.getClientRects()].slice(0, 3);
    const points = boxes.flatMap((box) => {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
      return [0.5, 0.1, 0.9].map((part) => [left + (right - left) * part, y]);
    });
    return (
      !boxes.length ||
      points.some(([x, y]) => {
        const top = topElementAt(x, y);
        return top && (holds(near, top) || top.closest("label")?.control === element);
      })
    );
  };
  if (reaches()) return false;
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return !reaches();
}

function topElementAt(x, y) {
  let top = document.elementFromPoint(x, y);
  for (let inner; (inner = top?.shadowRoot?.elementFromPoint(x, y)) && inner !== top;) top = inner;
  // Slotted text counts as its host, though it shows inside the slot.
  const slot = [...(top?.childNodes ?? [])].find(
    (node) => node.nodeType === 3 && node.assignedSlot && node.data.trim(),
  );
  return slot?.assignedSlot ?? top;
}

// A pin names one element of one document, and never another.
const DOCUMENT_ID = Math.random().toString(36).slice(2, 10);
const pinned = new Map();
const pins = new WeakMap();

function pinOf(element) {
  if (!pins.has(element)) {
    pins.set(element, `${DOCUMENT_ID}-${pinned.size}`);
    pinned.set(pins.get(element), new WeakRef(element));
  }
  return pins.get(element);
}

function elementAt(pin) {
  const element = pinned.get(pin)?.deref();
  if (!element?.isConnected) throw new Error("pageai: the element is gone");
  return element;
}

LOCATORS.pinned = ({ pin }) => [elementAt(pin)];
QUESTIONS.documentId = () => DOCUMENT_ID;
