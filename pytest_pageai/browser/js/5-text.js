// Visible text, what changed on the page, and whether the page is at rest.

// Blocks are set apart by line ends, so that text in neighbouring cells never runs together.
function collectText(element, parts, seeThrough) {
  if (!seeThrough && styleOf(element).opacity === "0") return parts;
  const apart = !isInline(element) || element.localName === "br";
  if (apart) parts.push("\n");
  if (element.matches("input[type=submit],input[type=button],input[type=reset]")) parts.push(element.value);
  for (const child of shownChildren(element)) {
    if (child.nodeType === 3) parts.push(child.data.replace(/\s+/g, " "));
    else collectText(child, parts, seeThrough);
  }
  if (apart) parts.push("\n");
  return parts;
}

const visibleLines = (element, seeThrough = false) =>
  isRendered(element) && !isFoldedAway(element) ? collectText(element, [], seeThrough).join("").split("\n").map(squash).filter(Boolean) : [];
const visibleText = (element) => visibleLines(element).join(" ");

const NOTICES = "[role=alert],[role=status],[aria-live],[class*=toast i],[class*=snackbar i],[class*=flash i],[id*=toast i]";
const STATE_ATTRIBUTE = /^(aria-|open$|hidden$|disabled$|checked$|selected$|src$|data-)/;
const watched = new WeakSet();
const addedLately = [];
let appeared = new Set();
let changes = 0;
let changedAt = performance.now();
let pressed = null;

function noteAppearance(element, seeThrough) {
  if (!element?.isConnected || sizeOf(element) > 30 || appeared.size > 200) return;
  const text = visibleLines(element, seeThrough).join(" ");
  if (text && text.length < 500) appeared.add(text);
}

// What merely replaces other content, such as a count or a calendar's next month, is no message.
function mayBeToast(record, node, shown) {
  if (!shown.isConnected) return false;
  if (closest(shown, (each) => each.matches(NOTICES)) || styleOf(shown).position === "fixed") return true;
  const replaces = record.type === "characterData" || [...record.removedNodes].some((each) => each.textContent.trim());
  return !replaces || (node.nodeType === 3 && !/\d/.test(node.data));
}

function noteMutations(records) {
  memos = new Map();
  changedAt = performance.now();
  for (const record of records.slice(0, 60)) {
    const element = record.target.nodeType === 1 ? record.target : parentOf(record.target);
    if (record.type === "attributes") {
      if (record.oldValue === element.getAttribute(record.attributeName)) continue;
      if (element.matches("input:focus,textarea:focus")) continue;
      // A pressed button restyles itself whether or not it works.
      if (STATE_ATTRIBUTE.test(record.attributeName) || !pressed || !holds(pressed, element)) changes++;
      if (closest(element, (each) => each.matches(NOTICES)) || record.attributeName === "hidden") noteAppearance(element, false);
      else if (/class|style/.test(record.attributeName) && /fixed|absolute/.test(styleOf(element).position)) noteAppearance(element, false);
      continue;
    }
    const nodes = [...record.addedNodes, ...record.removedNodes];
    if (record.type === "characterData" || !pressed || !holds(pressed, element) || nodes.some((node) => node.textContent.trim())) changes++;
    for (const node of record.type === "characterData" ? [record.target] : [...record.addedNodes].slice(0, 5)) {
      const shown = node.nodeType === 1 ? node : parentOf(node);
      if (shown && mayBeToast(record, node, shown)) noteAppearance(shown, true); // it may fade in from transparent
      if (shown && addedLately.push(new WeakRef(shown)) > 20) addedLately.shift();
    }
  }
}

const observer = new MutationObserver(noteMutations);

const notePress = (event) => (pressed = event.composedPath().find((each) => each.matches?.(CONTROLS)));
const noteChange = (event) => {
  if (event.type !== "input" || event.target.matches("[type=checkbox],[type=radio]")) changes++;
};

function watch(root) {
  if (root === document) {
    // Added every time, because document.open() removes listeners.
    addEventListener("pointerdown", notePress, true);
    for (const type of ["input", "toggle", "reset", "invalid"]) addEventListener(type, noteChange, true);
  }
  if (watched.has(root)) return;
  watched.add(root);
  observer.observe(root, {
    subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true,
  });
  for (const notice of [...root.querySelectorAll(NOTICES)].slice(0, 10)) noteAppearance(notice, true);
}

function watchShadows() {
  if (sizeOf(document) > 5000) return;
  for (const element of findAll(document, "*")) if (element.shadowRoot) watch(element.shadowRoot);
}

function drainAppeared() {
  const texts = [...appeared];
  appeared = new Set();
  return texts;
}

const BUSY = "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value]),[class*=spinner i],[class*=skeleton i],.loading,.loader";

function isBusy() {
  if (document.readyState === "loading" || [...document.querySelectorAll(BUSY)].slice(0, 50).some((each) => hasBox(each) && styleOf(each).opacity !== "0" && !isControl(each) && !hasControls(each))) return true;
  const waiting = /^\s*(loading|saving|searching|please wait)\b[\w ]{0,20}(…|\.\.\.)\s*$|^\s*loading\s*$/i;
  if (!document.body || sizeOf(document.body) > 5000) return false;
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (waiting.test(walker.currentNode.data) && hasBox(walker.currentNode.parentElement)) return true;
  return false;
}

const isAnimating = () =>
  document.getAnimations().some((each) => each.playState === "running" && each.effect?.getComputedTiming().endTime < 2000);

QUESTIONS.rest = () => ({ still: isAnimating() ? 0 : performance.now() - changedAt, busy: isBusy(), age: performance.now() });
QUESTIONS.nothing = () => null;

QUESTIONS.text = (_, root) => ({
  lines: visibleLines(root),
  frames: QUESTIONS.frames(_, root),
  notices: [...root.querySelectorAll(NOTICES)].slice(0, 20).map(visibleText),
});

// Text that shows that the page's content has loaded: what came last, or else what stands in its rows.
QUESTIONS.loaded = (_, root) => {
  const content = piecesOf(root).filter(
    (piece) => !piece.weak && hasLetters(piece.text) && !isInButton(piece) && !piece.element.closest(`nav,header,footer,thead,${NOTICES}`),
  ).slice(-400);
  const late = new Set(addedLately.map((each) => each.deref()));
  const inRow = (piece) => seriesAround(piece.element, root).some((item) => item.matches(ITEMS) || (stableClasses(item).length && item.firstElementChild));
  const best = [content.filter((piece) => closest(piece.element, (each) => late.has(each))), content.filter(inRow), content.slice(-1)].find((each) => each.length) ?? [];
  const place = (piece) => tagPath(piece.element, null).split(">").slice(-4).join(">") + `.${stableClasses(piece.element)[0] ?? ""}`;
  return {
    heading: pageHeading(),
    samples: best.slice(-3).map((piece) => clip(piece.text, 200)),
    row: best.length && inRow(best.at(-1)) ? place(best.at(-1)) : "",
    rows: [...new Set(content.filter(inRow).map(place))],
    texts: content.map((piece) => clip(piece.text, 200)),
  };
};

QUESTIONS.inspect = ({ attribute }, element) => ({
  text: editorAround(element) ? squash(contentOf(element)) : visibleText(element),
  value: FIELD_ROLES.has(roleOf(element)) ? contentOf(element) : null,
  values: element.localName === "select" ? [...element.selectedOptions].map((option) => option.value) : [],
  attribute: attribute ? element.getAttribute(attribute) : null,
  whole: element.matches("html,body"),
  password: isPassword(element),
  states: {
    visible: isShown(element) && !closest(shownPartOf(element), (each) => styleOf(each).opacity === "0" && !each.matches("input")),
    enabled: !isDisabled(element),
    checked: isChecked(element) ?? (element.hasAttribute("aria-pressed") ? element.ariaPressed === "true" : null),
    focused: element.matches(":focus"),
    expanded: element.hasAttribute("aria-expanded") ? element.ariaExpanded === "true" : element.closest("details")?.open ?? null,
    selected: element.matches("option:checked,[aria-selected=true],[aria-current]:not([aria-current=false])"),
    editable: !isDisabled(element) && stateOf(element).editable,
    invalid: element.matches(":invalid,[aria-invalid=true]"),
  },
});

// Old filters and counters listen for keys and not for input, so a filled field gets one key-up.
QUESTIONS.typed = ({ key }, element) => {
  element.dispatchEvent(new KeyboardEvent("keyup", { key, bubbles: true, composed: true }));
  return valueOf(element);
};

QUESTIONS.value = (_, element) => contentOf(element);

QUESTIONS.options = (_, element) =>
  [...element.options].map((option) => ({ value: option.value, label: squash(option.label), disabled: option.matches(":disabled") }));

QUESTIONS.scroll = ({ x, y }, root) => {
  const room = (each) => (x ? each.scrollWidth - each.clientWidth : each.scrollHeight - each.clientHeight);
  const scrolls = (each) => room(each) > 1 && /auto|scroll/.test(styleOf(each)[x ? "overflowX" : "overflowY"]);
  const largest = (boxes) => boxes.sort((one, other) => other.clientWidth * other.clientHeight - one.clientWidth * one.clientHeight)[0];
  const page = document.scrollingElement;
  const inside = () => largest(findAll(root, "*").filter((each) => scrolls(each) && isShown(each)));
  const whole = root === document.documentElement;
  const box = (whole ? (room(page) > 1 ? page : inside()) : scrolls(root) ? root : inside() ?? closest(root, scrolls)) ?? page;
  const before = [box.scrollLeft, box.scrollTop];
  box.scrollBy({ left: x * box.clientWidth * 0.8, top: y * box.clientHeight * 0.8, behavior: "instant" });
  return box.scrollLeft !== before[0] || box.scrollTop !== before[1];
};

const passwordsIn = (root) => findAll(root, "input").filter((field) => isPassword(field) && field.value);
QUESTIONS.passwords = (_, root) => passwordsIn(root).map((field) => field.value);
QUESTIONS.secretCandidates = (_, root) => ({
  passwords: passwordsIn(root).map(pinOf),
  texts: [
    ...[...new Set(piecesOf(root).map((piece) => piece.element))].filter(isInWindow).flatMap((each) => {
      const holder = isInline(each) && sizeOf(parentOf(each)) < 10 ? [parentOf(each)] : [];
      return [each, ...holder].map((part) => [pinOf(part), sizeOf(part) < 10 ? visibleText(part) : piecesOf(part).filter((piece) => piece.element === part).map((piece) => piece.text).join(" ")]);
    }),
    ...findAll(root, "input,textarea,select").map((field) => [pinOf(field), valueOf(field)]),
  ],
});

function isInWindow(element) {
  const box = element.getBoundingClientRect();
  return !box.height || (box.bottom > 0 && box.top < innerHeight);
}
LOCATORS.anyPinned = ({ pins: wanted }) => wanted.map((pin) => pinned.get(pin)?.deref()).filter((each) => each?.isConnected);

QUESTIONS.title = () => squash(document.title);
QUESTIONS.isLoaded = () => document.readyState === "complete";
