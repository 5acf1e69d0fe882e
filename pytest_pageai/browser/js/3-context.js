// The text around an element that makes it the right one: its row, card or dialog.

const MOST_IN_ITEM = 600; // elements; anything larger is a page or a list, not one row of it
const ITEMS = "tr,li,article,[role=row],[role=listitem],[role=article]";
const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading]";
const EMPHASIS = "b,i,em,mark,u,strong,wbr,sub,sup";

// The separate texts inside an element, each as {text, element}.
const piecesOf = memoized((element) => {
  if (element.matches("img[alt]"))
    return squash(element.alt) ? [{ text: squash(element.alt), element, weak: true }] : [];
  if (element.matches("input[type=text],input[type=email],input:not([type])") && !isPassword(element)) {
    return squash(element.value) ? [{ text: squash(element.value), element, weak: true }] : [];
  }
  const children = shownChildren(element);
  const hasOwnText = children.some((child) => child.nodeType === 3 && child.data.trim());
  const pieces = [];
  let run = "";
  const endRun = () => {
    if (/[\p{L}\p{N}\p{S}]/u.test(run) && squash(run) !== "|") pieces.push({ text: squash(run), element });
    run = "";
  };
  for (const child of children) {
    if (child.nodeType === 3) run += child.data;
    else if (hasOwnText && child.matches(EMPHASIS) && !child.firstElementChild) run += child.textContent;
    else {
      endRun();
      for (const piece of piecesOf(child)) pieces.push(piece);
    }
  }
  endRun();
  return pieces;
});

const isInButton = (piece) => !!piece.element.closest("button,[role=button],[role=menuitem]");
const isTitle = (piece) => !!piece.element.closest(`${HEADINGS},th,[role=rowheader]`);

// The text that a person would call a row by. Initials, numbers and buttons come last.
function leadOf(pieces) {
  const wordy = (piece) => /\p{L}.*\p{L}.*\p{L}|[^\p{ASCII}\P{L}]/u.test(piece.text) && !isInButton(piece);
  const told = pieces.filter((piece) => !piece.weak);
  return told.find((piece) => isTitle(piece) && wordy(piece)) ?? told.find(wordy) ?? pieces.find(wordy) ?? pieces[0];
}

function neighboursOf(element) {
  const [before, after] = [element.previousElementSibling, element.nextElementSibling];
  return [before, after, before?.previousElementSibling, after?.nextElementSibling].filter(Boolean);
}

const looksTheSame = (one, other) =>
  one.localName === other.localName && stableClasses(one)[0] === stableClasses(other)[0];
const isPeer = (one, other) =>
  one.localName === other.localName && roleOf(one) === roleOf(other) && nameOf(one) === nameOf(other);

// Whether an ancestor is one row or card among others: by its tag, or because its neighbour has the same control.
function isItemAround(ancestor, element) {
  if (isHeaderRow(ancestor)) return false;
  if (ancestor.matches(ITEMS) || roleOf(ancestor) === "dialog") return true;
  if (ancestor === element || ancestor.matches("td,th")) return false;
  return neighboursOf(ancestor).some(
    (other) =>
      other.localName === ancestor.localName &&
      sizeOf(other) <= MOST_IN_ITEM &&
      findAll(other, element.localName).some((peer) => isPeer(peer, element) && isShown(peer)),
  );
}

// The ancestors that add text around an element, nearest first, each with the texts that are new at it.
function* surroundings(element, root) {
  const labels = FIELD_ROLES.has(roleOf(element)) ? labelsOf(element).filter((label) => sizeOf(label) < 6) : [];
  const isOwn = (piece) => labels.some((label) => holds(label, piece.element));
  const seen = new Set(isComposite(element) && !GROUP_ROLES.has(roleOf(element)) ? [] : piecesOf(element));
  let size = 0;
  for (let box = element; box && box.localName !== "html" && sizeOf(box) <= MOST_IN_ITEM; box = parentOf(box)) {
    const inOtherItem = (piece) => {
      const item = closest(piece.element, (each) => each === box || each.matches(ITEMS));
      return item !== box && !holds(item, element) && (hasControls(item) || item.matches("tr"));
    };
    const pieces = piecesOf(box).filter((piece) => !seen.has(piece) && !isOwn(piece) && !inOtherItem(piece));
    for (const piece of piecesOf(box)) seen.add(piece);
    size += pieces.length;
    const item = size > 0 && isItemAround(box, element);
    if (pieces.length || item) yield { box, pieces, size, item };
    if (box === root || roleOf(box) === "dialog") return;
  }
}

// Wrappers around a row are one boundary with it, not several.
function levelsAround(element, root) {
  const levels = [];
  for (const level of surroundings(element, root)) {
    if (level.pieces.length) levels.push(level);
    else levels.at(-1).item = true;
    if (levels.filter((each) => each.item).length > 2 || level.size > 80) break;
  }
  return levels;
}

function tagPath(element, ancestor) {
  const path = [];
  for (; element && element !== ancestor; element = parentOf(element)) path.unshift(element.localName);
  return path.join(">");
}

// Whether a text belongs to the record next to the element's own, which has its own text in the same place.
function isInTwinRecord(piece, element, box) {
  const branchOf = (node) =>
    closest(node, (each) => holds(parentOf(each), element) && holds(parentOf(each), piece.element));
  const [theirs, ours] = [branchOf(piece.element), branchOf(element)];
  if (!theirs || !ours || theirs === ours || !holds(box, parentOf(ours)) || theirs === piece.element) return false;
  if (!looksTheSame(theirs, ours) || ours.matches("td,th,[role=cell],[role=gridcell]")) return false;
  const place = (text, branch) => `${tagPath(text.element, branch)}.${classesOf(text.element)}`;
  const first = piecesOf(ours)[0];
  return (
    !!first &&
    !holds(element, first.element) &&
    piecesOf(theirs).length > 1 &&
    place(first, ours) === place(piecesOf(theirs)[0], theirs)
  );
}

function typeStyleOf({ element }) {
  const { fontSize, fontWeight, color } = styleOf(element);
  return [element.localName, fontSize, fontWeight, color].join();
}

// The same, by looks, for records whose markup differs: `inner` holds the element, and has a title like this one.
function hasTitleLike(title, inner, element) {
  const own = piecesOf(inner).filter((piece) => !holds(element, piece.element) && !isInButton(piece));
  return own.length > 1 && !inner.matches(CELLS) && typeStyleOf(leadOf(own)) === typeStyleOf(title);
}

// Find an anchor's text beside an element without leaving the element's own row. Gives the text, or null.
function findAnchor(element, anchor, root) {
  const levels = levelsAround(element, root);
  const roomy = 2 * anchor.size + 4;
  let crossed = 0;
  for (const [index, level] of levels.entries()) {
    const fits = (piece) =>
      anchor.pattern.test(piece.text) &&
      !isInTwinRecord(piece, element, level.box) &&
      standsRight(piece, level.pieces, anchor);
    const piece = level.pieces.find(fits);
    const isTitleFromAfar =
      piece && index && level.size > anchor.size && (isTitle(piece) || piece === leadOf(level.pieces));
    if (isTitleFromAfar && !columnOf(piece.element) && hasTitleLike(piece, levels[index - 1].box, element)) return null;
    if (piece) return level.item || level.size <= roomy ? piece.text : null;
    const next = levels[index + 1];
    if (level.item && ++crossed > anchor.level) return null;
    if (!level.item && level.size >= anchor.size && !(next?.item && next.size <= roomy)) return null;
  }
  return null;
}

// "Carol" as another row's manager does not make that row Carol's.
function standsRight(piece, pieces, anchor) {
  const column = columnOf(piece.element);
  const hasItsColumn = anchor.column && column && headersOf(tableOf(piece.element)).includes(anchor.column);
  if (hasItsColumn) return column === anchor.column;
  return !anchor.lead || isTitle(piece) || piece === leadOf(pieces);
}

// The title of the row or card that holds an element, unless the element is that title.
function ownRowTitle(element, root) {
  const row = levelsAround(element, root).find((level) => level.item && roleOf(level.box) !== "dialog");
  const lead = row && row.size < 40 && leadOf(piecesOf(row.box));
  return lead && !holds(element, lead.element) && lead.text !== nameOf(element) ? lead.text : "";
}
