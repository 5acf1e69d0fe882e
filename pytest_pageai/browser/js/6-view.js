// The page as lines of text for a planner. Python folds the lines to fit a budget.

const numbers = new WeakMap();
const numbered = new Map();

// A number stays with its element. New ones go on from `next`, so none is used twice in a session.
function numberOf(element, counter) {
  if (!numbers.has(element)) {
    numbers.set(element, counter.next++);
    numbered.set(numbers.get(element), new WeakRef(element));
  }
  if (isControl(element)) seenAs.set(element, lookOf(element));
  return `e${numbers.get(element)}`;
}

// A framework may keep an element and give it to another row. Counts and prices may change meanwhile.
const seenAs = new WeakMap();
const lookOf = (element) => {
  const row = parentOf(element)?.closest(ITEMS);
  const title = row && sizeOf(row) < 100 ? leadOf(piecesOf(row).filter((piece) => !piece.weak))?.text : "";
  return `${FIELD_ROLES.has(roleOf(element)) ? "" : nameOf(element)} ${title}`.replace(/[\d\s.,()]+/g, "");
};

QUESTIONS.hasChanged = (_, element) => seenAs.has(element) && seenAs.get(element) !== lookOf(element);

LOCATORS.numbered = ({ number }) => {
  const element = numbered.get(number)?.deref();
  if (!element?.isConnected) throw new Error("pageai: the element is gone");
  return [element];
};

const quote = (text) => JSON.stringify(text);

function flagsOf(element) {
  const flag = (name, word = name) => element.getAttribute(`aria-${name}`) === "true" && word;
  const expanded = element.getAttribute("aria-expanded") ?? (element.localName === "summary" ? String(element.parentElement.open) : null);
  const marked = classesOf(element).match(/(?:^|[\s_-])(active|selected|disabled)(?:$|\s)/)?.[1];
  const flags = [
    { true: "checked", false: "unchecked" }[isChecked(element)],
    { true: "expanded", false: "collapsed" }[expanded],
    flag("selected"), flag("pressed"), element.matches("[aria-current]:not([aria-current=false])") && "current",
    isDisabled(element) && "disabled",
    element.matches("input[readonly],textarea[readonly]") && "readonly",
    element.matches("[required],[aria-required=true]") && "required",
    element.matches("[draggable=true]") && "draggable",
    element.matches(":user-invalid") ? `invalid: ${element.validationMessage}` : flag("invalid"),
    element.getAttribute("aria-sort"),
    marked,
  ];
  return [...new Set(flags.filter(Boolean))];
}

function describeControl(element, counter) {
  const role = roleOf(element);
  const name = PRESS_ROLES.has(role) && isComposite(element) && !labelledName(element) ? visibleText(element) : nameOf(element);
  const parts = [numberOf(element, counter), role];
  if (name) parts.push(quote(name));
  if (!/[\p{L}\p{N}]/u.test(name)) {
    const clue = PLAIN_FACTS.field(element) || testIdOf(element) || iconOf(element).replace(/^[Mm][\d .,-].*/, "") || element.id || classesOf(element);
    if (clue) parts.push(`<${clip(squash(clue), 40)}>`);
  } else if (role === "button" && element.hasAttribute("aria-label") && hasLetters(visibleText(element)) && !name.includes(visibleText(element))) {
    parts.push(`shows ${quote(visibleText(element))}`);
  }
  if (FIELD_ROLES.has(role) && isChecked(element) === null) {
    const value = valueOf(element);
    if (isPassword(element)) parts.push(value ? "[password, filled]" : "[password]");
    else if (value) parts.push(`= ${quote(value)}`);
    if (/^(date|time|month|week|datetime-local|color)$/.test(element.type)) parts.push(`[${element.type}]`);
    if (element.placeholder && !value && squash(element.placeholder) !== name) parts.push(`hint ${quote(element.placeholder)}`);
    const [least, most] = ["min", "max"].map((end) => element.getAttribute(end) ?? element.getAttribute(`aria-value${end}`));
    if (role === "slider") parts.push(`[${least ?? 0}..${most ?? 100}]`);
    if (digitBoxesOf(element).length > 1) parts.push(`[first of ${digitBoxesOf(element).length} boxes]`);
  }
  if (element.localName === "select") parts.push(`options: ${[...element.options].map((option) => quote(squash(option.label))).join(", ")}`);
  const flags = flagsOf(element);
  if (flags.length) parts.push(`[${flags.join(", ")}]`);
  return parts.join(" ");
}

const SHOWN_GROUPS = new Set([...GROUP_ROLES, "listbox", "alert", "status", "article"]);
const scrollsInside = (element) =>
  /auto|scroll/.test(styleOf(element).overflowY) && element.scrollHeight > element.clientHeight + 8 && !element.matches("html,body");

function isLeaf(element, role) {
  if (role === "listbox") return element.localName === "select";
  if (role === "combobox" && element.querySelector("input,[role=option]")) return false;
  if (FIELD_ROLES.has(role)) return true;
  if (!PRESS_ROLES.has(role)) return false;
  const inner = findAll(element, "*");
  if (role === "clickable" && (inner.length > 20 || piecesOf(element).length > 2)) return false;
  return !inner.some((each) => isControl(each) && isShown(each) && (roleOf(each) !== "clickable" || role === "clickable" || role === "treeitem"));
}

// Nodes are {text, children, item, group, frame}; `item` marks one of a series, which may be folded away.
function nodesOf(element, counter) {
  const role = roleOf(element);
  const number = () => numberOf(element, counter);
  if (isLeaf(element, role)) {
    const hiddenSelect = element.matches("select[aria-hidden=true]");
    return isShown(element) && !hiddenSelect ? [{ text: describeControl(element, counter), item: role === "option" || role === "treeitem" }] : [];
  }
  if (role === "iframe" || role === "canvas" || role === "img" || role === "progressbar") {
    if (!isShown(element) || (role === "img" && !nameOf(element) && element.closest("a,button"))) return [];
    const name = nameOf(element) || (role === "img" ? iconOf(element) : "");
    const value = role === "progressbar" ? element.getAttribute("aria-valuenow") ?? element.getAttribute("value") : null;
    return [{ text: `${number()} ${role}${name ? ` ${quote(name)}` : ""}${value ? ` = ${value}` : ""}`, frame: role === "iframe" ? pinOf(element) : undefined }];
  }
  const children = childNodesOf(element, counter);
  if (role === "heading" && children.length === 1 && children[0].plain) return [{ text: `${number()} heading ${quote(children[0].plain)}` }];
  const semanticItem = element.matches(ITEMS);
  const item = semanticItem || (children.length > 1 && stableClasses(element).length > 0 && neighboursOf(element).some((other) => looksTheSame(other, element)));
  const scrolls = scrollsInside(element);
  if (!children.length) return role === "cell" ? [{ text: `${number()} ""` }] : isShape(element) ? [{ text: describeControl(element, counter).replace(" text", " shape") }] : [];
  if (item || scrolls || role === "clickable" || role === "heading" || SHOWN_GROUPS.has(role) || PRESS_ROLES.has(role)) {
    const flags = [...flagsOf(element), ...(scrolls ? [`scrolls, at ${Math.round((100 * element.scrollTop) / (element.scrollHeight - element.clientHeight))}%`] : [])];
    if (item && role !== "row" && children.length === 1 && !children[0].children && !flags.length) return [{ ...children[0], plain: undefined, item }];
    const name = labelledName(element);
    const word = role === "text" || role === "listitem" ? (item ? "item" : "area") : role;
    const text = `${number()} ${word}${name ? ` ${quote(name)}` : ""}${flags.length ? ` [${flags.join(", ")}]` : ""}`;
    return [{ text, children, item, urgent: ["dialog", "alert", "status", "menu", "listbox"].includes(role) }];
  }
  return children;
}

// An empty box that is drawn, such as a colour swatch, a handle or a drop zone.
function isShape(element) {
  if (element.firstElementChild || !hasBox(element) || element.matches("hr,br,html,body")) return false;
  if (element instanceof SVGElement) return element.matches("circle,rect,polygon,ellipse") && element.ownerSVGElement.getBoundingClientRect().width > 60;
  const style = styleOf(element);
  const box = element.getBoundingClientRect();
  const drawn = style.backgroundImage !== "none" || style.content.startsWith("url") || style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.borderTopWidth !== "0px";
  return drawn && box.width >= 8 && box.height >= 8 && box.width < innerWidth / 2 && !!(element.id || classesOf(element) || testIdOf(element));
}

function childNodesOf(element, counter) {
  const nodes = [];
  const control = element.localName === "label" && element.control;
  const namesControl = control && isShown(control) && !control.matches("[type=file]") && nameOf(control) === squash(spokenContent(element, control));
  const shown = new Set(shownChildren(element));
  const hasOwnText = [...shown].some((child) => child.nodeType === 3 && child.data.trim());
  let run = "";
  const endRun = () => {
    const plain = squash(run);
    if (plain && plain !== "|") nodes.push({ text: `${numberOf(element, counter)} ${quote(plain)}`, plain });
    run = "";
  };
  for (const child of childrenOf(element)) {
    if (!shown.has(child) && !(child.localName === "input" && isShown(child))) continue;
    if (child.nodeType === 3) run += child.data;
    else if (hasOwnText && child.matches(EMPHASIS) && !/\d/.test(child.textContent) && !child.firstElementChild && !child.id && !isControl(child)) run += child.textContent;
    else if (styleOf(child).opacity !== "0" || child.matches(MAY_BE_FIELD) || hasControls(child)) {
      endRun();
      for (const node of nodesOf(child, counter)) nodes.push(node);
    }
  }
  endRun();
  return namesControl ? nodes.filter((node) => !node.plain) : nodes;
}

QUESTIONS.view = ({ next }, root) => {
  const counter = { next };
  const nodes = nodesOf(root, counter);
  const page = document.scrollingElement;
  return {
    nodes,
    next: counter.next,
    title: squash(document.title),
    scrolls: !!page && page.scrollHeight > 2 * innerHeight,
    passwords: QUESTIONS.passwords(null, root),
  };
};

let marks = null;

QUESTIONS.showMarks = () => {
  marks = document.createElement("pageai-marks");
  marks.popover = "manual";
  marks.style.cssText = "all:initial;position:fixed;inset:0;pointer-events:none";
  const layer = marks.attachShadow({ mode: "closed" });
  for (const [number, weak] of numbered) {
    const element = weak.deref();
    if (!element?.isConnected || !isInWindow(element) || !hasBox(element)) continue;
    if (!isControl(element) && !element.matches("canvas,img") && !isShape(element)) continue;
    const box = element.getBoundingClientRect();
    const mark = layer.appendChild(document.createElement("span"));
    // A canvas also says where it is, so that a point in the picture can be given relative to it.
    mark.textContent = `e${number}` + (element.localName === "canvas" ? ` at ${Math.round(box.left)},${Math.round(box.top)}` : "");
    mark.style.cssText = `position:absolute;left:${box.left}px;top:${Math.max(0, box.top - 11)}px;font:bold 10px/11px sans-serif;color:#fff;background:#c2185b;padding:0 2px`;
  }
  document.documentElement.append(marks);
  marks.showPopover();
};

QUESTIONS.hideMarks = () => {
  marks?.remove();
  observer.takeRecords();
};
