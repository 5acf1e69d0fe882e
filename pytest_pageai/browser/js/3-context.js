// The text around an element that makes it the right one: its row or card, its column, its section.

const MOST_IN_ITEM = 600; // elements; anything larger is a page or a list, not one row of it
const ITEMS = "tr,li,article,[role=row],[role=listitem],[role=article]";
const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading]";
const EMPHASIS = "b,i,em,mark,u,strong,wbr,sub,sup";

// The separate texts inside an element, each as {text, element}.
const piecesOf = memoized((element) => {
  if (element.matches("img[alt]")) return squash(element.alt) ? [{ text: squash(element.alt), element, weak: true }] : [];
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

const looksTheSame = (one, other) => one.localName === other.localName && stableClasses(one)[0] === stableClasses(other)[0];
const isPeer = (one, other) =>
  one.localName === other.localName && roleOf(one) === roleOf(other) && nameOf(one) === nameOf(other);

// Whether an ancestor is one row or card among others: by its tag, or because its neighbour has the same control.
function isItemAround(ancestor, element) {
  if (ancestor.matches(ITEMS) || roleOf(ancestor) === "dialog") return true;
  if (ancestor === element || ancestor.matches("td,th")) return false;
  return neighboursOf(ancestor).some(
    (other) =>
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
    if (pieces.length || item) yield { box, pieces, size, item, fresh: pieces.length > 0 };
    if (box === root || roleOf(box) === "dialog") return;
  }
}

// Wrappers around a row are one boundary with it, not several.
function levelsAround(element, root) {
  const levels = [];
  for (const level of surroundings(element, root)) {
    if (level.fresh) levels.push(level);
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
  const branchOf = (node) => closest(node, (each) => holds(parentOf(each), element) && holds(parentOf(each), piece.element));
  const [theirs, ours] = [branchOf(piece.element), branchOf(element)];
  if (!theirs || !ours || theirs === ours || !holds(box, parentOf(ours)) || theirs === piece.element) return false;
  if (!looksTheSame(theirs, ours) || ours.matches("td,th,[role=cell],[role=gridcell]")) return false;
  const place = (text, branch) => `${tagPath(text.element, branch)}.${classesOf(text.element)}`;
  const first = piecesOf(ours)[0];
  return !!first && !holds(element, first.element) && piecesOf(theirs).length > 1 &&
    place(first, ours) === place(piecesOf(theirs)[0], theirs);
}

// Find an anchor's text beside an element without leaving the element's own row. Gives the text, or null.
function findAnchor(element, anchor, root) {
  const levels = levelsAround(element, root);
  const roomy = 2 * anchor.size + 4;
  let crossed = 0;
  for (const [index, level] of levels.entries()) {
    const fits = (piece) =>
      anchor.pattern.test(piece.text) && !isInTwinRecord(piece, element, level.box) && standsRight(piece, level, anchor);
    const piece = level.pieces.find(fits);
    if (piece) return level.item || level.size <= roomy ? piece.text : null;
    const next = levels[index + 1];
    if (level.item && ++crossed > anchor.level) return null;
    if (!level.item && level.size >= anchor.size && !(next?.item && next.size <= roomy)) return null;
  }
  return null;
}

// "Carol" as another row's manager does not make that row Carol's.
function standsRight(piece, level, anchor) {
  const column = columnOf(piece.element);
  if (anchor.column && column && headersOf(tableOf(piece.element)).includes(anchor.column)) return column === anchor.column;
  return !anchor.lead || isTitle(piece) || piece === leadOf(level.pieces);
}

const CELLS = "td,th,[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]";
const tableOf = (element) => element.closest("table,[role=table],[role=grid],[role=treegrid]");
const cellsOf = (row) => row.cells ?? row.querySelectorAll(CELLS);

// The header text of each column, with a spanning header repeated.
const headersOf = memoized((table) => {
  const rows = table?.tHead?.rows;
  const row = rows?.length ? [...rows].findLast((each) => each.querySelector("th")) ?? rows[0] : table?.querySelector("tr,[role=row]");
  const cells = row ? [...cellsOf(row)] : [];
  if (!rows?.length && cells.filter((cell) => cell.matches("th,[role=columnheader]")).length < Math.max(2, cells.length - 1)) return [];
  const title = (cell) => piecesOf(cell).find((piece) => hasLetters(piece.text))?.text.replace(/\s*[▲▼↑↓⇅↕]+/g, "") ?? "";
  return cells.flatMap((cell) => Array(cell.colSpan ?? 1).fill(title(cell)));
});

function columnOf(element) {
  const cell = element.closest(CELLS);
  const row = cell?.closest("tr,[role=row]");
  if (!row || row.closest("thead")) return "";
  let index = 0;
  for (const other of cellsOf(row)) {
    if (other === cell) break;
    index += other.colSpan ?? 1;
  }
  return headersOf(tableOf(cell))[index] ?? "";
}

const rankOf = (heading) => Number(heading.getAttribute("aria-level") ?? heading.localName[1]) || 2;
const headingText = (heading) => clip(squash(piecesOf(heading).filter((piece) => !piece.weak).map((piece) => piece.text).join(" ")), 120);

// The heading that an earlier sibling sets for what follows: itself, or the one in a small header block.
const headingSetBy = memoized((sibling) => {
  if (!isRendered(sibling)) return null;
  if (sibling.matches(HEADINGS)) return headingText(sibling) ? sibling : null;
  if (sizeOf(sibling) > 25 || sibling.matches(`${ITEMS},section,nav,aside,form,dialog,fieldset,[role=dialog],[role=alert]`)) return null;
  const heading = sibling.querySelector(HEADINGS);
  const isHeader = heading && isRendered(heading) && !sibling.querySelector("input,select,textarea") && piecesOf(sibling).length < 6;
  return isHeader && headingText(heading) ? heading : null;
});

function captionOf(box) {
  const role = roleOf(box);
  const own = { fieldset: "legend", table: "caption", details: "summary", figure: "figcaption" }[box.localName];
  const caption = own && box.querySelector(`:scope>${own}`);
  const labelled = GROUP_ROLES.has(role) || role === "listbox" || role === "article" ? labelledName(box) : "";
  if (role !== "dialog") return labelled || (caption ? headingText(caption) : "");
  const heading = findAll(box, HEADINGS).find(isShown);
  return labelled || (heading ? headingText(heading) : "");
}

// The titled parts of the page that hold an element, nearest first, as {kind, text, box}.
function sectionsOf(element, root) {
  const sections = [];
  const add = (kind, text, box) => {
    const same = sections.find((section) => section.text === text);
    if (same && kind === "dialog") same.kind = kind;
    else if (!same && (text || kind === "dialog")) sections.push({ kind, text: clip(text, 120), box });
  };
  let rank = element.matches(HEADINGS) ? rankOf(element) : 7;
  for (let branch = element, box; branch !== root && (box = parentOf(branch)); branch = box) {
    let sibling = branch.matches("tr,li") ? null : branch.previousElementSibling;
    for (let steps = 0; sibling && steps < 100; steps++, sibling = sibling.previousElementSibling) {
      const heading = headingSetBy(sibling);
      if (!heading || rankOf(heading) >= rank) continue;
      if (heading !== sibling && looksTheSame(sibling, branch) && branch.querySelector(heading.localName)) continue;
      rank = rankOf(heading);
      add(rank === 1 ? "page" : "section", headingText(heading), box);
    }
    if (!branch.matches("summary,legend")) add(roleOf(box) === "dialog" ? "dialog" : "section", captionOf(box), box);
    if (roleOf(box) === "dialog") break;
  }
  return sections;
}

const AREAS = setOf("navigation banner contentinfo complementary search");
const areaOf = (element) => {
  const area = closest(parentOf(element), (each) => AREAS.has(roleOf(each)));
  return area ? roleOf(area) : "";
};

// The rows of a list, or the like siblings of a card, in the order in which they show.
function itemsIn(list, like) {
  const isHeader = (row) => row.matches("tr,[role=row]") && !row.querySelector("td,[role=cell],[role=gridcell]");
  const items = [...list.children].filter((child) => like(child) && !isHeader(child) && isShown(child));
  if (!/flex|grid/.test(styleOf(list).display)) return items;
  items.sort((one, other) => styleOf(one).order - styleOf(other).order);
  return styleOf(list).flexDirection.endsWith("reverse") ? items.reverse() : items;
}

const alikeOf = memoized((item) =>
  itemsIn(item.parentNode, (other) => (item.matches(ITEMS) ? other.localName === item.localName : looksTheSame(other, item))),
);

// The ancestors (or the element itself) that are one of a series, nearest first.
function seriesAround(element, root) {
  const series = [];
  for (let item = element; item && item !== root && !item.matches("body") && series.length < 4; item = parentOf(item)) {
    if (item.matches(CELLS) && item !== element) continue;
    if (item.matches(ITEMS) || neighboursOf(item).some((other) => looksTheSame(other, item) && isShown(other))) series.push(item);
  }
  return series;
}

// Where an element stands inside its item, such as "div>a:1" for the second link of a div.
function placeIn(item, element) {
  const path = [];
  for (; element !== item; element = parentOf(element)) {
    const same = [...element.parentNode.children].filter((other) => other.localName === element.localName);
    const index = element.matches(CELLS) && columnOf(element) ? 0 : same.indexOf(element);
    path.unshift(element.localName + (index ? `:${index}` : ""));
  }
  return path.join(">");
}
