// The search for elements with given facts.

const toPattern = ({ source, flags }) => new RegExp(source, flags);
const MAY_BE_FIELD = "input,select,textarea,[role],[contenteditable]";

// The parts of a large page in which an anchor's text stands as a text node of its own.
function areasWith(anchor, root) {
  const areas = new Set();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (!anchor.pattern.test(walker.currentNode.data.trim())) continue;
    let area = walker.currentNode.parentElement;
    while (area !== root && sizeOf(area.parentElement) <= MOST_IN_ITEM) area = area.parentElement;
    areas.add(area);
  }
  return [...areas];
}

// The heading of a card may be the first cell of a row by now, so a row's title counts as a section's.
function isInSections(element, patterns, inDialog, root) {
  const sections = sectionsOf(element, root);
  const isTitled = (pattern) =>
    sections.some(({ text }) => pattern.test(text)) || pattern.test(ownRowTitle(element, root));
  return sections.some(({ kind }) => kind === "dialog") === inDialog && patterns.every(isTitled);
}

// The query as one test of an element, with the cheap parts first.
function testFor(query, anchors, root) {
  const roles = new Set(query.roles);
  const facts = Object.entries(query.facts).map(([name, pattern]) => [PLAIN_FACTS[name], toPattern(pattern)]);
  const sections = query.sections.map(({ pattern }) => toPattern(pattern));
  return (element) =>
    (!query.tag || element.localName === query.tag) &&
    roles.has(roleOf(element)) &&
    facts.every(([read, pattern]) => pattern.test(read(element, root))) &&
    isShown(element) &&
    (!query.series || isInSeries(element, query.series, root)) &&
    anchors.every((anchor) => findAnchor(element, anchor, root) !== null) &&
    isInSections(element, sections, query.dialog, root);
}

function search(query, root) {
  const anchors = query.anchors.map((anchor) => ({ ...anchor, pattern: toPattern(anchor.pattern) }));
  const fits = testFor(query, anchors, root);
  const selector = query.roles.every((role) => FIELD_ROLES.has(role)) ? MAY_BE_FIELD : "*";
  const within = (areas) => [...new Set(areas.flatMap((area) => [area, ...findAll(area, selector)]))].filter(fits);
  let found = anchors.length && sizeOf(root) > MOST_IN_ITEM ? within(areasWith(anchors[0], root)) : [];
  if (!found.length) found = within([root]);
  if (found.length > 1) found = withoutWrappers(found, query.bestTag);
  const twins = query.twin ? found : [];
  if (query.twin) found = found.length === query.twin.of ? [found[query.twin.index]] : [];
  return { found, anchors, twins };
}

// What is hidden does not count, such as the menu that opens under a trigger.
const wraps = (outer, inner) =>
  holds(outer, inner) &&
  (outer.textContent.trim() === inner.textContent.trim() ||
    (sizeOf(outer) <= MOST_IN_ITEM && !!visibleText(inner) && visibleText(outer) === visibleText(inner)));

// A wrapper has the same text as what it wraps, and is no second match.
function withoutWrappers(found, bestTag) {
  const all = new Set(found);
  const dropped = new Set();
  for (const inner of found) {
    const outer = closest(parentOf(inner), (each) => all.has(each));
    if (outer && wraps(outer, inner))
      dropped.add(outer.localName === bestTag && inner.localName !== bestTag ? inner : outer);
  }
  return found.filter((element) => !dropped.has(element));
}

// How many more texts than at recording are as near to the element as its anchor.
function growthAround(element, anchor, root) {
  const level = levelsAround(element, root).find(({ pieces }) => pieces.some(({ text }) => anchor.pattern.test(text)));
  return level.size - anchor.size;
}

const headingOverSeries = (element, { level, box }, root) =>
  nearestTitle(sectionsOutside(seriesAround(element, root, box)[level], element, root));

QUESTIONS.search = ({ query, own, reach, brief }, root) => {
  const { found, anchors, twins } = search(query, root);
  const element = own && elementAt(own);
  const describe = (each) => ({
    ...factsOf(each, root),
    ...(query.series && { heading: headingOverSeries(each, query.series, root) }),
    anchors: anchors.map((anchor) => findAnchor(each, anchor, root)),
    rowGrowth: Math.max(0, ...anchors.map((anchor) => growthAround(each, anchor, root))),
    twins: twins.slice(0, 50).map((twin) => companyOf(twin, root)),
    cover: reach && found.length <= 3 ? coverOf(each) : "",
  });
  const isOwn = (each) => wraps(each, element) || wraps(element, each);
  return {
    count: found.length,
    ownIndex: element ? found.findIndex(isOwn) : -1,
    found: found.slice(0, brief ? 0 : 12).map(describe),
  };
};

LOCATORS.search = ({ query }, root) => search(query, root).found;

QUESTIONS.hasText = ({ pattern }, root) => {
  const wanted = toPattern(pattern);
  return piecesOf(root).some((piece) => wanted.test(piece.text));
};

QUESTIONS.texts = (_, root) => [...new Set(piecesOf(root).map((piece) => clip(piece.text, 80)))].slice(0, 3000);

// Whether a record is still listed. Its name in a message, or in another record's row, does not count.
QUESTIONS.hasRecord = ({ anchor }, root) => {
  const wanted = toPattern(anchor.pattern);
  return piecesOf(root).some((piece) => {
    if (!wanted.test(piece.text) || piece.element.closest("[role=status],[role=alert]")) return false;
    const row = closest(piece.element, (each) => each.matches(ITEMS) || CARD_CLASS.test(classesOf(each)));
    return !row || standsRight(piece, piecesOf(row), anchor);
  });
};
