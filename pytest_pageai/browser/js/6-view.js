// The page as a tree of short texts for a planner. Python lays it out in lines, and folds those to fit a budget.
// A node is {text, children, item, urgent, frame}: `item` is one of a series, `urgent` a dialog, menu or alert.
// `plain` (a bare text) and `names` (a field's name) serve only while the tree is built.

const MOST_VIEW_ELEMENTS = 200_000;
const MOST_VIEW_DEPTH = 16; // groups inside more groups than this are shown as their content
const SHOWN_GROUPS = new Set([...GROUP_ROLES, ...PRESS_ROLES, "listbox", "alert", "status", "article", "heading"]);
const URGENT_ROLES = setOf("dialog alert status menu listbox");
const MEDIA_ROLES = setOf("iframe canvas img progressbar meter");

function scrollFlagsOf(element) {
  const style = styleOf(element);
  if (!/auto|scroll/.test(style.overflow) || element.matches("html,body")) return [];
  const flag = (words, at, room) => (room > 8 ? [`${words}, at ${Math.round((100 * Math.abs(at)) / room)}%`] : []);
  return [
    ...flag("scrolls", element.scrollTop, element.scrollHeight - element.clientHeight),
    ...flag("scrolls sideways", element.scrollLeft, element.scrollWidth - element.clientWidth),
  ];
}

// Whether an element is shown as one control, without its parts.
function isLeaf(element, role) {
  if (role === "listbox") return element.localName === "select";
  if (role === "combobox" && element.querySelector("input,[role=option]")) return false;
  if (FIELD_ROLES.has(role)) return true;
  if (!PRESS_ROLES.has(role)) return false;
  if (!element.firstElementChild && !element.shadowRoot) return true;
  // The pointer cursor is inherited, so two texts under it may well be two buttons.
  if (role === "clickable" && (sizeOf(element) > 20 || piecesOf(element).length > 1)) return false;
  const counts = (part) => roleOf(part) !== "clickable" || role === "clickable" || role === "treeitem";
  const parts = findAll(element, "*").filter((part) => isControl(part) && isShown(part) && counts(part));
  // A tab or menu item is often a link and nothing else.
  const isOwnLink = (part) => roleOf(part) === "link" && nameOf(part) === nameOf(element) && fillsMost(part, element);
  return !parts.length || (role !== "clickable" && parts.length === 1 && isOwnLink(parts[0]));
}

function fillsMost(part, whole) {
  const [inner, outer] = [part, whole].map((each) => each.getBoundingClientRect());
  return inner.width > 0.7 * outer.width && inner.height > 0.7 * outer.height;
}

// A custom select keeps a native field out of sight, to hold its value.
const isStandIn = (element) =>
  element.matches("select[aria-hidden=true],input[aria-hidden=true]:not([type=file],[type=checkbox],[type=radio])");

// A closed menu may be a mere icon, with a role such as "menu" that is no control's.
const isTrigger = (element) =>
  (element.matches("[aria-expanded],[aria-haspopup]:not([aria-haspopup=false])") || looksClickable(element)) &&
  hasBox(element);

function nodesOf(element, walk) {
  if (++walk.visited > MOST_VIEW_ELEMENTS) return [];
  const editor = inputOfEditor(element);
  if (editor) return nodesOf(editor, walk);
  const role = roleOf(element);
  if (isLeaf(element, role)) {
    if (!isShown(element) || isStandIn(element)) return [];
    const item = role === "option" || role === "treeitem" || isFigure(element) || undefined;
    return [{ text: describeControl(element, walk), item, names: FIELD_ROLES.has(role) ? nameOf(element) : undefined }];
  }
  if (MEDIA_ROLES.has(role) && !isDrawing(element)) {
    if (!isShown(element) || (role === "img" && !nameOf(element) && element.closest("a,button"))) return [];
    return [{ text: describeMedia(element, walk), frame: role === "iframe" ? pinOf(element) : undefined }];
  }
  const flags = [...(isDrawing(element) ? [extentOf(element)] : []), ...scrollFlagsOf(element)];
  const mayGroup = flags.length > 0 || SHOWN_GROUPS.has(role) || element.matches(ITEMS);
  const tooDeep = walk.depth >= MOST_VIEW_DEPTH;
  walk.depth += mayGroup;
  const children = childNodesOf(element, walk);
  walk.depth -= mayGroup;
  if (!children.length && !isDrawing(element)) {
    if (role === "cell") return [{ text: `${referenceTo(element, walk)} ""` }];
    if (!isShape(element) && !isTrigger(element)) return [];
    return [{ text: describeControl(element, walk), item: isFigure(element) || undefined }];
  }
  if (tooDeep) return children;
  const item = element.matches(ITEMS) || (children.length > 1 && isCard(element) && depthOf(children) < 4);
  if (mayGroup || item) return [groupOf(element, children, item, flags, walk)];
  // A wizard's step or a chosen tile is often a bare text with a class that says so.
  if (children.length === 1 && children[0].plain && element.matches(".active,.selected,[aria-current]")) {
    return [{ text: children[0].text + inBrackets(flagsOf(element)) }];
  }
  return asProse(element, children);
}

const depthOf = (nodes) =>
  nodes.reduce((most, node) => Math.max(most, node.children ? 1 + depthOf(node.children) : 0), 0);
const isCard = (element) =>
  stableClasses(element).length > 0 && neighboursOf(element).some((other) => looksTheSame(other, element));

function groupOf(element, children, item, extraFlags, walk) {
  const role = roleOf(element);
  const isHeader = role === "row" && !element.querySelector("td,[role=cell],[role=gridcell]") && !element.shadowRoot;
  const flags = [...(isHeader ? ["header"] : []), ...flagsOf(element), ...extraFlags];
  const only = children.length === 1 && !children[0].children ? children[0] : null;
  if (role === "heading" && only?.plain) return { text: `${referenceTo(element, walk)} heading ${quoted(only.plain)}` };
  if (only && !flags.length) {
    if (item && role !== "row") return { text: only.text, frame: only.frame, item };
    const isWrapper = (role === "clickable" && element.shadowRoot) || (role === "form" && !labelledName(element));
    if (isWrapper && !only.plain) return only;
  }
  const plainWord = role === "text" || role === "listitem" ? (item ? "item" : "area") : role;
  const name = labelledName(element);
  const words = [referenceTo(element, walk), isDrawing(element) ? "drawing" : plainWord, name && quoted(name)];
  const ownText = !name && role !== "row" && only?.text === `${words[0]} ${quoted(only?.plain)}`;
  return {
    text: [...words, ownText && quoted(only.plain)].filter(Boolean).join(" ") + inBrackets(flags),
    children: ownText ? undefined : children,
    item: item || undefined,
    urgent: URGENT_ROLES.has(role) || undefined,
  };
}

const joined = (nodes) => ({ text: nodes.map((node) => node.text).join(" | ") });
const isSimple = (node) => !node.children && !node.frame && node.names === undefined;

// A sentence with links or marked words in it stays on one line.
function asProse(element, nodes) {
  const isText = (child) => child.nodeType === 3 && child.data.trim();
  if (nodes.length < 2 || !nodes.every(isSimple)) return nodes;
  const children = shownChildren(element);
  const flows = (child) => child.nodeType === 3 || (/^inline/.test(styleOf(child).display) && !child.matches("br"));
  return children.some(isText) && children.every(flows) ? [joined(nodes)] : nodes;
}

// Stressed words are part of their sentence, unless they may be a value that a test wants to read.
const isStressed = (child) =>
  child.matches(EMPHASIS) &&
  !child.firstElementChild &&
  !child.id &&
  !/\d/.test(child.textContent) &&
  hasLetters(child.textContent) &&
  !isControl(child);

function childNodesOf(element, walk) {
  const nodes = [];
  const shown = new Set(shownChildren(element));
  const hasOwnText = [...shown].some((child) => child.nodeType === 3 && child.data.trim());
  let run = "";
  const endRun = () => {
    const plain = run && squash(run);
    if (plain && plain !== "|") {
      const figure = isFigure(element) ? ` <${figureOf(element)}>` : "";
      nodes.push({ text: `${referenceTo(element, walk)} ${quoted(plain)}${figure}`, plain });
    }
    run = "";
  };
  for (const child of childrenOf(element)) {
    if (!shown.has(child) && !(child.localName === "input" && isShown(child))) continue;
    if (child.nodeType === 3) run += child.data;
    else if (hasOwnText && isStressed(child)) run += child.textContent;
    else if (styleOf(child).opacity !== "0" || child.matches(MAY_BE_FIELD) || hasControls(child)) {
      endRun();
      const found = nodesOf(child, walk);
      const defines = child.localName === "dd" && nodes.length > 0 && found.length > 0 && found.length < 4;
      if (defines && [nodes.at(-1), ...found].every(isSimple)) nodes.push(joined([nodes.pop(), ...found]));
      else for (const node of found) nodes.push(node);
    }
  }
  endRun();
  return withoutLabels(element, nodes);
}

// A field's line has its name, so the label is not shown again.
function withoutLabels(element, nodes) {
  const field = element.localName === "label" && element.control;
  if (field && isShown(field) && !isStandIn(field) && nameOf(field) === squash(spokenContent(element, field))) {
    return nodes.filter((node) => !node.plain);
  }
  if (nodes.length < 2 || element.matches("tr,[role=row]")) return nodes;
  return nodes.filter(({ plain }, at) => !plain || plain !== nodes[at + 1]?.names || !isLabelLike(plain));
}

// A longer text that happens to stand before a field is content, which a test may want to check.
const isLabelLike = (text) => text.length < 30 && !/\d/.test(text);

QUESTIONS.view = ({ next }, root) => {
  const walk = { next, visited: 0, depth: 0 };
  const nodes = nodesOf(root, walk);
  if (walk.visited > MOST_VIEW_ELEMENTS) {
    nodes.push({ text: `(The view ends after ${MOST_VIEW_ELEMENTS} elements.)`, urgent: true });
  }
  const answer = { next: walk.next, title: squash(document.title), passwords: QUESTIONS.passwords(null, root) };
  return { ...answer, nodes: nodes.map(forPython) };
};

const forPython = ({ text, children, item, urgent, frame }) => ({
  text,
  item,
  urgent,
  frame,
  children: children?.map(forPython),
});
