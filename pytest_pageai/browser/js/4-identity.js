// The facts about an element, and the search for elements with given facts. Judging them is done in Python.

const PLAIN_FACTS = {
  role: roleOf,
  name: nameOf,
  tag: (element) => element.localName,
  type: (element) => (element.localName === "input" ? (isPassword(element) ? "password" : element.type) : ""),
  testId: testIdOf,
  field: (element) => (element.matches("input,select,textarea,button,iframe") && element.getAttribute("name")) || "",
  value: (element) => (element.matches("input[type=radio],input[type=checkbox]") && element.getAttribute("value")) || "",
  id: (element) => element.getAttribute("id") ?? "",
  href: (element) => element.getAttribute(element.localName === "iframe" ? "src" : "href") ?? "",
  icon: (element) => (/[\p{L}\p{N}]/u.test(nameOf(element)) ? "" : iconOf(element)),
  classes: (element) => stableClasses(element).slice(0, 3).join(" "),
  label: (element) => (FIELD_ROLES.has(roleOf(element)) ? "" : textBeside(element)),
  column: columnOf,
  area: areaOf,
};

function stateOf(element) {
  const part = shownPartOf(element);
  return {
    pin: pinOf(element),
    shownPin: pinOf(part),
    origin: self.origin,
    tag: element.localName,
    disabled: isDisabled(element),
    checked: isChecked(element),
    radio: roleOf(element).endsWith("radio"),
    password: isPassword(element),
    editable: element.isContentEditable || (element.matches("input,textarea") && !element.readOnly),
    suggests: element.matches("[role=combobox],[aria-autocomplete],[class*=autocomplete],[class*=typeahead]"),
    boxes: digitBoxesOf(element).map(pinOf),
  };
}

function coverOf(element) {
  if (!hasBox(shownPartOf(element))) return "";
  const part = shownPartOf(element);
  // A field's own placeholder or icon may lie over it.
  let near = part;
  for (let level = 0, box; FIELD_ROLES.has(roleOf(element)) && level < 2 && (box = parentOf(near)); level++) {
    if (sizeOf(box) > 12 || box.matches("body,form") || box.offsetHeight > 2 * part.offsetHeight + 40) break;
    if ([...box.children].some((child) => styleOf(child).position === "fixed")) break;
    near = box;
  }
  if (!isCovered(part, near)) return "";
  const box = part.getBoundingClientRect();
  const top = topElementAt(box.left + box.width / 2, box.top + box.height / 2);
  if (!top) return "the edge of the window";
  return `<${top.localName}> ${top.matches("html,body") ? "" : clip(visibleText(top), 60)}`.trim();
}

// The inputs of a one-box-per-digit field, from this one on.
function digitBoxesOf(element) {
  if (element.localName !== "input" || element.maxLength !== 1) return [];
  for (let box = parentOf(element), level = 0; box && level < 3; box = parentOf(box), level++) {
    const boxes = findAll(box, "input[maxlength='1']");
    if (boxes.length > 1 && findAll(parentOf(box), "input[maxlength='1']").length === boxes.length) return boxes.slice(boxes.indexOf(element));
  }
  return [];
}

function factsOf(element, root) {
  const sections = sectionsOf(element, root);
  const form = element.closest("form") ?? sections[0]?.box;
  const fields = form && sizeOf(form) <= MOST_IN_ITEM ? findAll(form, "input:not([type=hidden]),select,textarea") : [];
  const levels = levelsAround(element, root);
  const row = levels.find((level) => level.item && roleOf(level.box) !== "dialog");
  const lead = row && leadOf(piecesOf(row.box));
  return {
    ...Object.fromEntries(Object.entries(PLAIN_FACTS).map(([name, read]) => [name, read(element)])),
    state: stateOf(element),
    lang: document.documentElement.lang.toLowerCase().split("-")[0],
    sections: sections.map(({ kind, text }) => ({ kind, text })),
    fields: [...new Set(fields.filter(isShown).map((field) => field.name || nameOf(field)))].slice(0, 12),
    row: lead && !holds(element, lead.element) && lead.text !== nameOf(element) && row.size < 40 ? lead.text : "",
  };
}

const toPattern = ({ source, flags }) => new RegExp(source, flags);

// On a large page, look only around the places where the first anchor's text stands.
function searchAreas(root, anchor) {
  if (!anchor || sizeOf(root) <= MOST_IN_ITEM) return [root];
  const areas = new Set();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (!anchor.pattern.test(walker.currentNode.data.trim())) continue;
    let area = walker.currentNode.parentElement;
    while (area !== root && sizeOf(area.parentElement) <= MOST_IN_ITEM) area = area.parentElement;
    areas.add(area);
  }
  return areas.size ? [...areas] : [root];
}

const MAY_BE_FIELD = "input,select,textarea,[role],[contenteditable]";

function search(query, root) {
  const anchors = query.anchors.map((anchor) => ({ ...anchor, pattern: toPattern(anchor.pattern) }));
  const facts = Object.entries(query.facts).map(([name, pattern]) => [PLAIN_FACTS[name], toPattern(pattern)]);
  const sections = query.sections.map(({ kind, pattern }) => ({ kind, pattern: toPattern(pattern) }));
  const roles = new Set(query.roles);
  const selector = query.tag ?? (query.roles.every((role) => FIELD_ROLES.has(role)) ? MAY_BE_FIELD : "*");
  const inSections = (element) => {
    const around = sectionsOf(element, root);
    return (
      (query.dialog === null || around.some(({ kind }) => kind === "dialog") === query.dialog) &&
      sections.every(({ pattern }) => around.some(({ text }) => pattern.test(text)))
    );
  };
  const pool = new Set(searchAreas(root, anchors[0]).flatMap((area) => [area, ...findAll(area, selector)]));
  let found = [...pool].filter(
    (element) =>
      (!query.tag || element.localName === query.tag) &&
      roles.has(roleOf(element)) &&
      facts.every(([read, pattern]) => pattern.test(read(element))) &&
      (query.hiddenToo || isShown(element)) &&
      (!query.series || isInSeries(element, query.series, root)) &&
      anchors.every((anchor) => findAnchor(element, anchor, root) !== null) &&
      inSections(element),
  );
  if (found.length > 1) found = withoutWrappers(found, query.bestTag);
  if (query.twin) found = found.length === query.twin.of ? [found[query.twin.index]] : [];
  return { found, anchors };
}

function isInSeries(element, { level, item: tag, place, index }, root) {
  const item = seriesAround(element, root)[level];
  if (!item || (place !== null && (item.localName !== tag || placeIn(item, element) !== place))) return false;
  return index === null || firstAlike(item).at(index) === item;
}

// One list of like items for all of them, so that a long series is not listed once for each of its rows.
const seriesIn = memoized(() => new Map());
function firstAlike(item) {
  const known = seriesIn(item.parentNode);
  const key = `${item.localName}.${item.matches(ITEMS) ? "" : stableClasses(item)[0]}`;
  if (!known.has(key)) known.set(key, alikeOf(item));
  return known.get(key);
}

const wraps = (outer, inner) => holds(outer, inner) && outer.textContent.trim() === inner.textContent.trim();

// A wrapper has the same text as what it wraps, and is no second match.
function withoutWrappers(found, bestTag) {
  const all = new Set(found);
  const dropped = new Set();
  for (const inner of found) {
    const outer = closest(parentOf(inner), (each) => all.has(each));
    if (outer && wraps(outer, inner)) dropped.add(outer.localName === bestTag && inner.localName !== bestTag ? inner : outer);
  }
  return found.filter((element) => !dropped.has(element));
}

QUESTIONS.search = ({ query, own, reach, brief }, root) => {
  const { found, anchors } = search(query, root);
  const element = own && elementAt(own);
  const describe = (each) => ({
    ...factsOf(each, root),
    anchors: anchors.map((anchor) => findAnchor(each, anchor, root)),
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

// The control that a selector means, where it named a part of it, its label or a wrapper around it.
function controlMeantBy(element, wanted) {
  if (wanted) {
    if (element.matches(wanted)) return element;
    const inside = findAll(element, wanted).filter((each) => isShown(each) || each.matches("input[type=file]"));
    const labelled = element.closest("label")?.control;
    if (labelled?.matches(wanted)) return labelled;
    return inside.length === 1 || inside[0]?.maxLength === 1 ? inside[0] : element;
  }
  const labelled = element.closest("label")?.control;
  if (labelled?.matches("[type=checkbox],[type=radio]") && !element.closest("a,button")) return labelled;
  if (isControl(element) && roleOf(element) !== "clickable") return element;
  const inner = element.shadowRoot ? findAll(element.shadowRoot, CONTROLS).filter(isShown) : [];
  if (inner.length === 1) return inner[0];
  const around = closest(element, (each) => each.matches("a[href],button,summary,[role=button],[role=tab],[role=option]"));
  return around && !isComposite(around) ? around : element;
}

QUESTIONS.state = ({ meant, acts }, root) => {
  const element = acts ? controlMeantBy(root, meant) : root;
  return { ...stateOf(element), cover: acts ? coverOf(element) : "", role: roleOf(element), name: nameOf(element) };
};

// Everything from which a recording may build an element's identity.
QUESTIONS.study = ({ pin }, root) => {
  const element = elementAt(pin);
  let crossed = 0;
  const around = levelsAround(element, root).map((level) => {
    const lead = leadOf(level.pieces);
    const pieces = level.pieces.map((piece) => ({
      text: piece.text,
      column: columnOf(piece.element),
      lead: piece === lead,
      button: isInButton(piece),
      link: !!piece.element.closest("a"),
      heading: !!piece.element.closest(HEADINGS),
      labels: !!piece.element.closest("label,legend"),
      weak: !!piece.weak,
      before: !!(element.compareDocumentPosition(piece.element) & (Node.DOCUMENT_POSITION_PRECEDING | Node.DOCUMENT_POSITION_CONTAINED_BY)),
    }));
    const card = /(^|[\s_-])(card|item|tile|product|entry|member|result)($|\s)/i.test(classesOf(level.box));
    const kind = roleOf(level.box) === "dialog" ? "dialog" : level.item ? "row" : card ? "card" : "";
    return { pieces, size: level.size, kind, level: level.item ? crossed++ : crossed };
  });
  const overlay = closest(element, (each) => roleOf(each) === "dialog" || /fixed|sticky/.test(styleOf(each).position));
  const notice = overlay ?? closest(element, (each) => /cookie|consent/i.test(each.getAttribute("id") + classesOf(each)) && !each.matches("html,body"));
  const last = piecesOf(element).at(-1);
  const controls = findAll(root, MAY_BE_FIELD + ",a,button,summary,[onclick]").slice(0, 2000);
  return {
    ...factsOf(element, root),
    around,
    composite: isComposite(element),
    series: seriesAround(element, root).map((item) => ({
      item: item.localName,
      semantic: item.matches(ITEMS),
      place: placeIn(item, element),
      index: firstAlike(item).indexOf(item),
      count: firstAlike(item).length,
    })),
    badge: !!last && piecesOf(element).length > 1 && /^\d+\+?$/.test(last.text),
    opens: element.matches("summary,[role=tab],[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded]"),
    notice: notice && sizeOf(notice) <= MOST_IN_ITEM ? clip(visibleText(notice), 400) : null,
    others: controls
      .filter((other) => isControl(other) && !holds(other, element) && !holds(element, other) && isShown(other))
      .map((other) => [roleOf(other), nameOf(other), PLAIN_FACTS.field(other), testIdOf(other)]),
  };
};

function pageHeading() {
  const heading = [...document.querySelectorAll("main h1"), ...document.querySelectorAll("h1")].find(isShown) ??
    [...document.querySelectorAll("h2")].find(isShown);
  return heading ? headingText(heading) : "";
}

// What tells one screen from another at the same address.
QUESTIONS.screen = () => {
  const headings = [...document.querySelectorAll("h1,h2,h3,legend")].slice(0, 50);
  return headings.filter((each) => isShown(each) && !each.closest(`${ITEMS},nav,aside,footer`)).slice(0, 2).map(headingText).join(" / ");
};

QUESTIONS.hasText = ({ pattern }, root) => {
  const wanted = toPattern(pattern);
  return piecesOf(root).some((piece) => wanted.test(piece.text));
};

QUESTIONS.controls = (_, root) =>
  findAll(root, "*").filter((each) => isControl(each) && isShown(each)).slice(0, 400)
    .map((each) => ({ role: roleOf(each), name: nameOf(each), disabled: isDisabled(each), row: leadOf(levelsAround(each, root).find((level) => level.item)?.pieces ?? [])?.text ?? "" }));

QUESTIONS.frames = (_, root) => findAll(root, "iframe,frame").filter(isShown).map(pinOf);
