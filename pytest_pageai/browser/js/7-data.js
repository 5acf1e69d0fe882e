// Reading lists: where a field stands inside an item, and its text in every item.

function readValue(element, { attribute, type }) {
  if (isPassword(element)) throw new Error("the content of a password field is secret");
  if (attribute) {
    const text = element.getAttribute(attribute);
    return text !== null && /^(href|src)$/.test(attribute) ? (URL.parse(text, element.baseURI)?.href ?? text) : text;
  }
  if (element.firstElementChild) {
    const inner = element.querySelectorAll(
      "input:not([type=hidden]),select,textarea,[aria-checked],time[datetime],img",
    );
    const standsForIt = inner.length === 1 && (inner[0].matches("time") ? type === "date" : !visibleText(element));
    if (standsForIt) return readValue(inner[0], { type });
  }
  if (isChecked(element) !== null) return String(isChecked(element));
  if (type === "date" && element.matches("time[datetime]")) return element.dateTime;
  if (element.localName === "img") return element.alt;
  return FIELD_ROLES.has(roleOf(element)) ? valueOf(element) : visibleText(element);
}

// A path such as "div:0/1>span:1/3". With the counts, a sibling that comes or goes cannot shift it unseen.
function pathIn(holder, element, counted) {
  const path = [];
  for (; element !== holder; element = parentOf(element)) {
    const same = [...childrenOf(parentOf(element))].filter((other) => other.localName === element.localName);
    path.unshift(`${element.localName}:${same.indexOf(element)}${counted ? `/${same.length}` : ""}`);
  }
  return path.join(">");
}

function followPath(holder, path) {
  let elements = [holder];
  for (const part of path.split(">")) {
    const [, tag, index, count] = part.match(/^(.*):(\d+|\*)(?:\/(\d+))?$/) ?? [];
    elements = elements.flatMap((element) => {
      const same = [...childrenOf(element)].filter((child) => child.localName === tag);
      if (index === "*") return same;
      return count && same.length !== Number(count) ? [] : same.slice(Number(index), Number(index) + 1);
    });
  }
  return elements;
}

function cellIn(item, column) {
  const index = headersOf(tableOf(item)).indexOf(column);
  if (index < 0) throw new Error(`there is no column ${JSON.stringify(column)}`);
  let at = 0;
  for (const cell of cellsOf(item)) {
    if (at === index) return cell;
    at += cell.colSpan ?? 1;
  }
  return null;
}

function elementsAt(item, { column, testId, label, classes, place }) {
  const holder = column ? cellIn(item, column) : item;
  if (!holder) return [];
  if (place) return followPath(holder, place).filter(isRendered);
  const fits =
    (testId && ((each) => testIdOf(each).replace(/\d+/g, "#") === testId)) ||
    (label && ((each) => textBeside(each) === label && textBeside(parentOf(each)) !== label)) ||
    (classes && ((each) => each.classList.contains(classes)));
  return fits ? findAll(holder, "*").filter((each) => fits(each) && isRendered(each)) : [holder];
}

// The most telling way to name an element's place that works in the most items.
function bestSpot(items, item, element, many) {
  const column = item.matches("tr,[role=row]") && element !== item ? columnOf(element) : "";
  const holder = column ? element.closest(CELLS) : item;
  const isAllOfIt = column && !many && !element.matches("a,img,time") && visibleText(holder) === visibleText(element);
  if (element === holder || isAllOfIt) return { column };
  const starred = (path) => (many ? path.replace(/:\d+(\/\d+)?$/, ":*") : path);
  const spots = [
    { testId: testIdOf(element).replace(/\d+/g, "#") },
    ...stableClasses(element).map((name) => ({ classes: name })),
    { label: !many && items.length > 1 ? textBeside(element) : "" },
    { place: starred(pathIn(holder, element, true)) },
    { place: starred(pathIn(holder, element, false)) },
  ].filter((spot) => Object.values(spot)[0]);
  const works = (spot, each) => (many ? elementsAt(each, spot).length > 0 : elementsAt(each, spot).length === 1);
  const score = (spot) => {
    if (!works(spot, item) || !elementsAt(item, spot).includes(element)) return -1;
    const count = items.slice(0, 50).filter((each) => works(spot, each)).length;
    // A named part that some items lack is optional. Its place there may hold something else.
    if (spot.testId || spot.classes) return items.some((each) => !many && elementsAt(each, spot).length > 1) ? 0 : 99;
    return spot.label && count < 2 ? -1 : count;
  };
  const scored = spots.map((spot) => ({ spot: { column, ...spot }, score: score({ column, ...spot }) }));
  return scored.reduce((best, each) => (each.score > best.score ? each : best)).spot;
}

const listAround = (item) => (item.matches("tr,[role=row]") && tableOf(item)) || parentOf(item);

function holderName(list) {
  const name = [testIdOf(list), list.getAttribute("id"), stableClasses(list)[0]].find(
    (each) => each && !/\d/.test(each),
  );
  return name ? `${list.localName} ${name}` : list.localName;
}

// "No orders yet" in one wide cell is no record.
const isFiller = (item) => item.cells?.length === 1 && item.cells[0].colSpan > 1;

function readItem(item, reader) {
  if (reader.fields) {
    return Object.fromEntries(Object.entries(reader.fields).map(([name, field]) => [name, readItem(item, field)]));
  }
  const elements = elementsAt(item, reader.spot ?? {});
  if (reader.item) return elements.map((each) => readItem(each, reader.item));
  if (elements.length > 1)
    throw new Error(`${elements.length} elements of one item fit ${JSON.stringify(reader.spot)}`);
  return elements.length ? readValue(elements[0], reader) : null;
}

const itemsFor = (query, root) => search(query, root).found.filter((item) => !isFiller(item));

QUESTIONS.readValue = ({ reader }, element) => ({
  data: readValue(element, reader),
  lang: document.documentElement.lang,
});

function holdersNamed({ holder, item }, root) {
  const columns = [item, ...Object.values(item.fields ?? {})].map((field) => field.spot?.column).filter(Boolean);
  const isKnown = (each) => holder.includes(" ") || each.matches("ul,ol") || columns.length > 0;
  const hasColumns = (each) => columns.every((column) => headersOf(each).includes(column));
  return findAll(root, "*").filter(
    (each) => holderName(each) === holder && isKnown(each) && isRendered(each) && hasColumns(each),
  );
}

const isEmptyHolder = (holder) =>
  holder.matches("table")
    ? !holder.querySelector("tbody td+td")
    : !holder.querySelector("li") && piecesOf(holder).length < 2;

QUESTIONS.readList = ({ query, reader }, root) => {
  let items = itemsFor(query, root);
  const holders = items.length ? [] : holdersNamed(reader, root);
  // A card with no neighbours is no series, and is known by its holder alone.
  const cards = holders.flatMap((holder) => childElementsOf(holder)).filter((each) => holderName(each) === reader.like);
  if (cards.length === 1 && !cards[0].matches(ITEMS) && isShown(cards[0])) items = cards;
  return {
    data: items.map((item) => readItem(item, reader.item)),
    holders: [...new Set(items.map(listAround))].map(holderName),
    empty: holders.some(isEmptyHolder),
    lang: document.documentElement.lang,
  };
};

QUESTIONS.listOf = (_, item) => ({ holder: holderName(listAround(item)), like: holderName(item) });

QUESTIONS.spot = ({ query, outer, pin, many }, root) => {
  const [item, element] = [elementAt(outer), elementAt(pin)];
  if (!holds(item, element)) return null;
  return bestSpot([item, ...(query ? itemsFor(query, root) : []).filter((each) => each !== item)], item, element, many);
};

// The item of a list that an element is, or is in.
QUESTIONS.itemAround = (_, element) => {
  const series = seriesAround(element, null).filter((each) => !each.matches(CELLS));
  return pinOf(
    series.includes(element) || !element.closest(ITEMS)
      ? element
      : (series.find((each) => each.matches(ITEMS)) ?? series[0] ?? element),
  );
};
