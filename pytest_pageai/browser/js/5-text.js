// The text that shows on a page.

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
  isRendered(element) && !isFoldedAway(element)
    ? collectText(element, [], seeThrough).join("").split("\n").map(squash).filter(Boolean)
    : [];
const visibleText = (element) => visibleLines(element).join(" ");

// The lines of the first few blocks that hold a text in one piece, which spares a walk through a large page.
function linesAround(text, root) {
  const blocks = [];
  const hidesIt = (each) => styleOf(each).opacity === "0" || each.matches(WITHOUT_TEXT);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (blocks.length < 20 && walker.nextNode()) {
    const block =
      walker.currentNode.data.includes(text) && closest(parentOf(walker.currentNode), (each) => !isInline(each));
    if (block && root.contains(block) && !closest(block, hidesIt)) blocks.push(block);
  }
  return blocks.flatMap((block) => visibleLines(block));
}

QUESTIONS.text = ({ around }, root) => {
  const some = around && sizeOf(root) > MOST_IN_ITEM ? linesAround(around, root) : [];
  return {
    lines: some.length ? some : visibleLines(root),
    partial: some.length > 0,
    notices: some.length ? [] : [...root.querySelectorAll(NOTICES)].slice(0, 20).map(visibleText),
  };
};

// Text that shows that the page's content has loaded: what came last, or else what stands in its rows.
QUESTIONS.loaded = (_, root) => {
  const content = piecesOf(root)
    .filter(
      (piece) =>
        !piece.weak &&
        hasLetters(piece.text) &&
        !isInButton(piece) &&
        !piece.element.closest(`nav,header,footer,thead,${NOTICES}`),
    )
    .slice(-400);
  const late = new Set(addedLately.map((each) => each.deref()));
  const inRow = (piece) =>
    seriesAround(piece.element, root).some(
      (item) => item.matches(ITEMS) || (stableClasses(item).length && item.firstElementChild),
    );
  const best =
    [
      content.filter((piece) => closest(piece.element, (each) => late.has(each))),
      content.filter(inRow),
      content.slice(-1),
    ].find((each) => each.length) ?? [];
  const place = (piece) =>
    tagPath(piece.element, null).split(">").slice(-4).join(">") + `.${stableClasses(piece.element)[0] ?? ""}`;
  return {
    heading: pageHeading(),
    samples: best.slice(-3).map((piece) => clip(piece.text, 200)),
    row: best.length && inRow(best.at(-1)) ? place(best.at(-1)) : "",
    rows: [...new Set(content.filter(inRow).map(place))],
    texts: content.map((piece) => clip(piece.text, 200)),
  };
};
