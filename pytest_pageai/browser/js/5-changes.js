// What changed on the page, and whether the page is at rest.

const NOTICES =
  "[role=alert],[role=status],[aria-live],[class*=toast i],[class*=snackbar i],[class*=flash i],[id*=toast i]";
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
      if (closest(element, (each) => each.matches(NOTICES)) || record.attributeName === "hidden")
        noteAppearance(element, false);
      else if (/class|style/.test(record.attributeName) && /fixed|absolute/.test(styleOf(element).position))
        noteAppearance(element, false);
      continue;
    }
    const nodes = [...record.addedNodes, ...record.removedNodes];
    if (
      record.type === "characterData" ||
      !pressed ||
      !holds(pressed, element) ||
      nodes.some((node) => node.textContent.trim())
    )
      changes++;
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
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
    attributeOldValue: true,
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

const BUSY =
  "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value]),[class*=spinner i],[class*=skeleton i],.loading,.loader";

function isBusy() {
  if (
    document.readyState === "loading" ||
    [...document.querySelectorAll(BUSY)]
      .slice(0, 50)
      .some((each) => hasBox(each) && styleOf(each).opacity !== "0" && !isControl(each) && !hasControls(each))
  )
    return true;
  const waiting = /^\s*(loading|saving|searching|please wait)\b[\w ]{0,20}(…|\.\.\.)\s*$|^\s*loading\s*$/i;
  if (!document.body || sizeOf(document.body) > 5000) return false;
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode())
    if (waiting.test(walker.currentNode.data) && hasBox(walker.currentNode.parentElement)) return true;
  return false;
}

const isAnimating = () =>
  document
    .getAnimations()
    .some((each) => each.playState === "running" && each.effect?.getComputedTiming().endTime < 2000);

QUESTIONS.rest = () => ({
  still: isAnimating() ? 0 : performance.now() - changedAt,
  busy: isBusy(),
  age: performance.now(),
});
QUESTIONS.nothing = () => null;

// A digest of the page's text without its numbers, which a clock or a list that refreshes itself leaves as it is.
QUESTIONS.words = () => {
  const text = (document.body?.innerText ?? "").replace(/[\d\s]+/g, "");
  let digest = 0;
  for (let at = 0; at < text.length; at++) digest = (Math.imul(digest, 31) + text.charCodeAt(at)) | 0;
  return digest;
};
