// Items that repeat, and an element's position among them.

const isHeaderRow = (row) =>
  row.matches("thead>tr") || (row.matches("tr,[role=row]") && !row.querySelector("td,[role=cell],[role=gridcell]"));

// The rows of a list, or the like siblings of a card, in the order in which they show.
function itemsIn(list, like) {
  const items = childElementsOf(list).filter((child) => like(child) && !isHeaderRow(child) && isShown(child));
  const style = styleOf(list instanceof ShadowRoot ? list.host : list);
  if (!/flex|grid/.test(style.display)) return items;
  items.sort((one, other) => styleOf(one).order - styleOf(other).order);
  return style.flexDirection.endsWith("reverse") ? items.reverse() : items;
}

const alikeOf = memoized((item) =>
  itemsIn(item.parentNode, (other) =>
    item.matches(ITEMS) ? other.localName === item.localName : looksTheSame(other, item),
  ),
);

const hasLike = memoized((item) => neighboursOf(item).some((other) => looksTheSame(other, item) && isShown(other)));

// The ancestors (or the element itself) that are one of a series, nearest first.
// A card that is alone today is known by `box`, the CSS that it had among others.
function seriesAround(element, root, box = "") {
  const series = [];
  for (let item = element; item && item !== root && !item.matches("body") && series.length < 4; item = parentOf(item)) {
    if (item.matches(CELLS) && item !== element) continue;
    if (item.matches(ITEMS) || hasLike(item) || (box.includes(".") && cssOf(item) === box)) series.push(item);
  }
  return series;
}

// Where an element stands inside its item, such as "div>a:1" for the second link of a div.
function placeIn(item, element) {
  const path = [];
  for (; element !== item; element = parentOf(element)) {
    const same = childElementsOf(element.parentNode).filter((other) => other.localName === element.localName);
    const index = element.matches(CELLS) && columnOf(element) ? 0 : same.indexOf(element);
    path.unshift(element.localName + (index ? `:${index}` : ""));
  }
  return path.join(">");
}

function isInSeries(element, { level, item: tag, place, index, box }, root) {
  const item = seriesAround(element, root, box)[level];
  if (!item || (place !== null && (item.localName !== tag || placeIn(item, element) !== place))) return false;
  return index === null ? !isHeaderRow(item) : firstAlike(item).at(index) === item;
}

// The titled parts that hold an element, without those inside its item, whose titles are that item's data.
const sectionsOutside = (item, element, root) => sectionsOf(element, root).filter(({ box }) => !holds(item, box));

// One list of like items for all of them, so that a long series is not listed once for each of its rows.
const seriesIn = memoized(() => new Map());
function firstAlike(item) {
  const known = seriesIn(item.parentNode);
  const key = `${item.localName}.${item.matches(ITEMS) ? "" : stableClasses(item)[0]}`;
  if (!known.has(key)) known.set(key, alikeOf(item));
  return known.get(key);
}
