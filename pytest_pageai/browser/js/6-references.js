// The references (e1, e2, ...) by which a planner names elements.

const numbers = new WeakMap();
const numbered = new Map(); // number -> {element (held weakly), look, used}

// What a control is and whose it is. Counts and prices may change without making it another.
function lookOf(element) {
  const row = parentOf(element)?.closest(ITEMS);
  const name = FIELD_ROLES.has(roleOf(element)) ? "" : nameOf(element);
  return `${name} ${row ? rowTitleOf(row) : ""}`.replace(/[\d\s.,()]+/g, "");
}

const rowTitleOf = memoized((row) =>
  sizeOf(row) < 100 ? leadOf(piecesOf(row).filter((piece) => !piece.weak))?.text : "",
);

// A number stays with its element. New ones go on from `counter.next`, so none is used twice in a session.
function referenceTo(element, counter) {
  if (!numbers.has(element)) numbers.set(element, counter.next++);
  const number = numbers.get(element);
  numbered.set(number, { element: new WeakRef(element), look: isControl(element) ? lookOf(element) : null });
  return `e${number}`;
}

// A framework may keep an element and give it to another row.
QUESTIONS.hasChanged = (_, element) => {
  const look = numbered.get(numbers.get(element))?.look ?? null;
  return look !== null && look !== lookOf(element);
};

const placeOnPage = (element) => `${tagPath(element, null)} ${nameOf(element)} ${lookOf(element)}`;
const controlsAt = ({ tag, place }) =>
  findAll(document, tag).filter((each) => isControl(each) && isShown(each) && placeOnPage(each) === place);

// A widget often draws itself anew when "next month" is clicked. So that one batch can click it again, a reference
// that has been used passes to a new control in the same place, if neither has a twin.
function noteUse(element) {
  const used = { tag: CSS.escape(element.localName), place: placeOnPage(element) };
  return sizeOf(document.documentElement) < 5000 && controlsAt(used).length === 1 ? used : false;
}

LOCATORS.numbered = ({ number }) => {
  const entry = numbered.get(number);
  const element = entry?.element.deref();
  if (element?.isConnected) {
    entry.used ??= entry.look !== null && noteUse(element);
    return [element];
  }
  const heirs = entry?.used ? controlsAt(entry.used) : [];
  if (heirs.length !== 1 || numbers.has(heirs[0])) throw new Error("pageai: the element is gone");
  return heirs;
};

let marks = null;

// Not scrolled out of its area, and not behind a dialog.
function isInSight(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
  const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
  const front = bottom > 0 && top < innerHeight && topElementAt(x, y);
  return !!front && (holds(element, front) || (holds(parentOf(element), front) && front !== parentOf(element)));
}

QUESTIONS.showMarks = () => {
  marks = document.createElement("pageai-marks");
  marks.popover = "manual";
  marks.style.cssText = "all:initial;position:fixed;inset:0;pointer-events:none";
  const layer = marks.attachShadow({ mode: "closed" });
  for (const [number, entry] of numbered) {
    const element = entry.element.deref();
    if (!element?.isConnected || !isInWindow(element) || !hasBox(element)) continue;
    const picture = element.localName === "canvas" || isDrawing(element);
    if (!(picture || isControl(element) || element.localName === "img" || isShape(element))) continue;
    if (!isInSight(element)) continue;
    const { left, top } = element.getBoundingClientRect();
    const mark = layer.appendChild(document.createElement("span"));
    mark.textContent = `e${number}`;
    mark.style.cssText =
      `position:absolute;left:${left}px;top:${Math.max(0, top - 11)}px;padding:0 2px;white-space:pre;` +
      `font:bold 10px/11px sans-serif;color:#fff;background:${picture ? "#1565c0" : "#c2185b"}`;
  }
  document.documentElement.append(marks);
  marks.showPopover();
};

QUESTIONS.hideMarks = () => {
  marks?.remove();
  observer.takeRecords();
};
