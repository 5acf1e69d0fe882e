// The facts about an element. Choosing among them and judging them is done in Python.

// Without the app's own host, which differs between deployments, and for a frame without any host or session.
function addressOf(element) {
  const isFrame = roleOf(element) === "iframe";
  const address = element.getAttribute(isFrame ? "src" : "href") ?? "";
  if (/^(#!?$|javascript:|data:|blob:)/i.test(address)) return "";
  const [origin, host] = address.match(/^(?:\w+:)?\/\/([^/?#:]*)[^/?#]*/) ?? [""];
  const rest = address.slice(origin.length, 300);
  if (isFrame) return rest.replace(/[?#].*/, "");
  return host && host !== location.hostname ? `//${host}${rest}` : rest;
}

const nearestTitle = (sections) => sections.find(({ kind }) => kind !== "page")?.text ?? "";

const PLAIN_FACTS = {
  role: roleOf,
  name: nameOf,
  tag: (element) => element.localName,
  type: (element) => (element.localName === "input" ? (isPassword(element) ? "password" : element.type) : ""),
  testId: testIdOf,
  field: (element) => (element.matches("input,select,textarea,button,iframe") && element.getAttribute("name")) || "",
  value: (element) =>
    (element.matches("input[type=radio],input[type=checkbox]") && element.getAttribute("value")) || "",
  id: (element) => element.getAttribute("id") ?? "",
  href: addressOf,
  icon: (element) => (/[\p{L}\p{N}]/u.test(nameOf(element)) ? "" : iconOf(element)),
  classes: (element) => stableClasses(element).slice(0, 3).join(" "),
  label: (element) => (FIELD_ROLES.has(roleOf(element)) ? "" : textBeside(element)),
  column: columnOf,
  area: areaOf,
  heading: (element, root) => nearestTitle(sectionsOf(element, root)),
};

function fieldsOfForm(element, sections) {
  const form = element.closest("form") ?? sections[0]?.box;
  if (!form || sizeOf(form) > MOST_IN_ITEM) return [];
  const fields = findAll(form, "input:not([type=hidden]),select,textarea").filter(isShown);
  return [...new Set(fields.map((field) => field.name || nameOf(field)))].slice(0, 12);
}

// The texts before or after an element, nearest first.
function* textsTowards(direction, element, root) {
  for (let branch = element; branch && branch !== root && !branch.matches("body"); branch = parentOf(branch)) {
    for (let node = branch[direction]; node; node = node[direction]) {
      if (node.nodeType === 3) yield { text: squash(node.data), element: parentOf(node) };
      if (node.nodeType !== 1 || !isRendered(node) || isClippedAway(node)) continue;
      if (sizeOf(node) > MOST_IN_ITEM) return;
      yield* direction === "nextSibling" ? piecesOf(node) : piecesOf(node).toReversed();
    }
  }
}

const isCompany = (piece, element) => !piece.weak && hasLetters(piece.text) && piece.text !== nameOf(element);

// The texts on either side, up to a heading. Where its heading has changed, they tell whether it is in its old place.
const companyOf = (element, root) =>
  ["previousSibling", "nextSibling"].flatMap((direction) => {
    const texts = [];
    for (const piece of textsTowards(direction, element, root)) {
      if (texts.length === 2 || piece.element?.closest(`${HEADINGS},legend`)) break;
      if (isCompany(piece, element)) texts.push(clip(piece.text, 80));
    }
    return texts;
  });

// The nearest small box around an element that opens with a text of its own, as a card does with its title.
function boxAround(element, root) {
  for (let box = parentOf(element); box && box !== root && sizeOf(box) <= 40; box = parentOf(box)) {
    const pieces = box.matches("body") ? [] : piecesOf(box);
    const title = pieces[0]?.element;
    if (!title || pieces.length > 12 || holds(element, title) || title.closest("a,button,label")) continue;
    const texts = pieces
      .filter((piece) => !holds(element, piece.element) && isCompany(piece, element))
      .map((piece) => [piece.text, piece.element.closest(HEADINGS)])
      .map(([text, heading]) => (heading ? headingText(heading) : clip(text, 80)));
    if (texts.length) return { texts, isTitled: styleOf(title).fontWeight >= 600, isInForm: !!box.closest("form") };
  }
  return null;
}

function factsOf(element, root) {
  const sections = sectionsOf(element, root);
  return {
    ...Object.fromEntries(Object.entries(PLAIN_FACTS).map(([name, read]) => [name, read(element, root)])),
    state: stateOf(element),
    lang: document.documentElement.lang.toLowerCase().split("-")[0],
    sections: sections.map(({ kind, text }) => ({ kind, text })),
    fields: fieldsOfForm(element, sections),
    row: ownRowTitle(element, root),
    company: companyOf(element, root),
    box: boxAround(element, root),
  };
}

// CSS for an item and its like, for people and for exported code.
function cssOf(item) {
  if (item.matches("tr,li,article")) return item.localName;
  if (item.matches(ITEMS)) return `[role=${roleOf(item)}]`;
  return [item.localName, ...stableClasses(item).slice(0, 1)].join(".");
}

const BEFORE_OR_INSIDE = Node.DOCUMENT_POSITION_PRECEDING | Node.DOCUMENT_POSITION_CONTAINED_BY;
const CARD_CLASS = /(^|[\s_-])(card|item|tile|product|entry|member|result)($|\s)/i;

function kindOf(level) {
  if (roleOf(level.box) === "dialog") return "dialog";
  if (level.item) return "row";
  return CARD_CLASS.test(classesOf(level.box)) ? "card" : "";
}

function textsAround(element, root) {
  const heading = PLAIN_FACTS.heading(element, root);
  let crossed = 0;
  return levelsAround(element, root).map((level) => {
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
      peer: looksTheSame(piece.element, element) && roleOf(piece.element) === roleOf(element),
      apart: PLAIN_FACTS.heading(piece.element, root) !== heading,
      before: !!(element.compareDocumentPosition(piece.element) & BEFORE_OR_INSIDE),
    }));
    const depth = level.item ? crossed++ : crossed;
    return { pieces, size: level.size, kind: kindOf(level), level: depth, box: cssOf(level.box) };
  });
}

// The text of the dialog, floating bar or cookie notice that holds an element, or null.
function noticeAround(element) {
  const floats = (box) => roleOf(box) === "dialog" || /fixed|sticky/.test(styleOf(box).position);
  const asksConsent = (box) =>
    /cookie|consent/i.test(box.getAttribute("id") + classesOf(box)) && !box.matches("html,body");
  const notice = closest(element, floats) ?? closest(element, asksConsent);
  return notice && sizeOf(notice) <= MOST_IN_ITEM ? clip(visibleText(notice), 400) : null;
}

function otherControls(element, root) {
  const isApart = (other) => !holds(other, element) && !holds(element, other);
  return findAll(root, `${MAY_BE_FIELD},a,button,summary,[onclick]`)
    .slice(0, 2000)
    .filter((other) => isControl(other) && isApart(other) && isShown(other))
    .map((other) => [roleOf(other), nameOf(other), PLAIN_FACTS.field(other), testIdOf(other)]);
}

// Everything from which a recording may build an element's identity.
QUESTIONS.study = ({ pin }, root) => {
  const element = elementAt(pin);
  const pieces = piecesOf(element);
  return {
    ...factsOf(element, root),
    around: textsAround(element, root),
    composite: isComposite(element),
    inComponent: element.getRootNode() !== document,
    guessed: !!nameOf(element) && !statedName(element),
    series: seriesAround(element, root).map((item) => ({
      item: item.localName,
      box: cssOf(item),
      semantic: item.matches(ITEMS),
      repeatsElement: isItemAround(item, element),
      sections: sectionsOutside(item, element, root).map(({ kind, text }) => ({ kind, text })),
      place: placeIn(item, element),
      index: firstAlike(item).indexOf(item),
      count: firstAlike(item).length,
    })),
    badge: pieces.length > 1 && /^\d+\+?$/.test(pieces.at(-1).text),
    opens: element.matches("summary,[role=tab],[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded]"),
    notice: noticeAround(element),
    others: otherControls(element, root),
  };
};

QUESTIONS.controls = (_, root) =>
  findAll(root, "*")
    .filter((each) => isControl(each) && isShown(each))
    .slice(0, 400)
    .map((each) => ({
      role: roleOf(each),
      name: nameOf(each),
      disabled: isDisabled(each),
      row: ownRowTitle(each, root),
    }));

QUESTIONS.frames = (_, root) => findAll(root, "iframe,frame").filter(isShown).map(pinOf);
