// One element in words, for the page view: what it is, what it is called, what it holds and what state it is in.

const quoted = (text) => JSON.stringify(text);
const saysSomething = (text) => /[\p{L}\p{N}]/u.test(text);

function flagsOf(element) {
  if (!element.hasAttributes() && !element.matches("summary,button,input,select,textarea")) return [];
  const flag = (name) => element.getAttribute(`aria-${name}`) === "true" && name;
  const details = element.localName === "summary" ? String(element.parentElement.open) : null;
  const expanded = { true: "expanded", false: "collapsed" }[element.getAttribute("aria-expanded") ?? details];
  const current = element.matches("[aria-current]:not([aria-current=false])") && "current";
  const chosen = [flag("selected"), flag("pressed"), current].filter(Boolean);
  const byClass = classesOf(element).match(/(?:^|[\s_-])(active|selected|disabled)(?:$|\s)/)?.[1];
  const flags = [
    { true: "checked", false: "unchecked" }[isChecked(element)],
    element.ariaChecked === "mixed" || element.indeterminate ? "mixed" : "",
    expanded || (element.matches("[aria-haspopup]:not([aria-haspopup=false])") && "has a popup"),
    ...(chosen.length ? chosen : [byClass]),
    isDisabled(element) && "disabled",
    element.matches("input[readonly],textarea[readonly]") && "readonly",
    element.matches("[required],[aria-required=true]") && "required",
    element.matches("[draggable=true]") && "draggable",
    element.matches(":user-invalid") ? `invalid: ${squash(element.validationMessage)}` : flag("invalid"),
    squash(element.getAttribute("aria-sort")).replace("none", ""),
  ];
  return [...new Set(flags.filter(Boolean))];
}

const inBrackets = (flags) => (flags.length ? ` [${flags.join(", ")}]` : "");

// A picture that a planner can only see in a screenshot, and in which it can name points.
// An icon, a logo or the illustration of a card is none.
function isDrawing(element) {
  if (element.localName !== "svg" || element.ownerSVGElement) return false;
  if (element.closest(`[aria-hidden=true],a,button,header,footer,${ITEMS}`)) return false;
  const box = element.getBoundingClientRect();
  return box.width > 60 && box.height > 60;
}

// The colour that fills an element, as #rrggbb, or "".
function fillOf(element) {
  const colour = styleOf(element)[element instanceof SVGElement ? "fill" : "backgroundColor"];
  const [red, green, blue, alpha] = colour.startsWith("rgb") ? colour.match(/[\d.]+/g).map(Number) : [0, 0, 0, 0];
  return alpha === 0 ? "" : `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`;
}

// The file that a style sheet draws an element with.
function styledImageOf(element) {
  const { content, backgroundImage } = styleOf(element);
  return `${content} ${backgroundImage}`.match(/url\("(?!data:)[^"?]*\/([^"/?.]+)/)?.[1] ?? "";
}

const isEmpty = (element) => !element.firstElementChild && !element.textContent.trim();
// A form's fields shadow its properties, so `control` and `id` cannot be read from just any element.
const labelsAField = (element) => element.localName === "label" && !!element.control;

// An empty box that is drawn, such as a colour swatch, an icon, a handle or a drop zone.
function isShape(element) {
  if (!isEmpty(element) || !hasBox(element)) return false;
  if (element instanceof SVGElement) {
    // The parts of a busy picture tell less than a screenshot, unless they have names.
    const simple = isFigure(element) && sizeOf(element.ownerSVGElement) < 40 && element.localName !== "path";
    const named = isFigure(element) && !!(element.id || testIdOf(element));
    return element.matches("circle,rect,polygon,ellipse,path") && (simple || named);
  }
  if (element.matches("hr,br,html,body") || !element.hasAttributes()) return false;
  const { width, height } = element.getBoundingClientRect();
  if (width < 8 || height < (width < innerWidth / 2 ? 8 : 30) || closest(element, labelsAField)) return false;
  // Slots in a calendar or a board may take turns in having a border.
  const isSlot = (other) => classesOf(element) && looksTheSame(other, element) && isEmpty(other);
  return isDrawn(element) || neighboursOf(element).some((other) => isSlot(other) && isDrawn(other));
}

function isDrawn(element) {
  const style = styleOf(element);
  const glyph = () => !/^(none|normal|""|" ")$/.test(getComputedStyle(element, "::before").content);
  const pictured = style.backgroundImage !== "none" || style.content.startsWith("url");
  return pictured || !!fillOf(element) || style.borderWidth !== "0px" || glyph();
}

const classCounts = memoized(() => new Map());
function timesUsed(name) {
  const counts = classCounts(document);
  if (!counts.has(name)) counts.set(name, document.getElementsByClassName(name).length);
  return counts.get(name);
}

// The rarest classes say most: "ui-icon ui-icon-triangle-up" is a triangle.
function tellingClasses(names) {
  const distinct = [...new Set(names.split(/\s+/))].filter((name) => name && !/hover|focus/.test(name)).slice(0, 12);
  const specific = distinct.filter((name) => !distinct.some((other) => other.startsWith(`${name}-`)));
  return specific
    .sort((one, other) => timesUsed(one) - timesUsed(other))
    .slice(0, 2)
    .join(" ");
}

// Sizes and places in a drawing are in the pixels that click and dragAndDrop take.
function figureOf(element) {
  const [box, frame] = [element, element.ownerSVGElement].map((each) => each.getBoundingClientRect());
  const [x, y] = [box.left + box.width / 2 - frame.left, box.top + box.height / 2 - frame.top].map(Math.round);
  const kind = element.localName === "polygon" ? `${element.points.length}-gon` : element.localName;
  return `${kind} ${fillOf(element)} ${Math.round(box.width)}x${Math.round(box.height)} at ${x},${y}`;
}

const isFigure = (element) => !!element.ownerSVGElement && isDrawing(element.ownerSVGElement);

// What the markup tells about an element that has no name.
function clueTo(element) {
  const given = PLAIN_FACTS.field(element) || testIdOf(element);
  const named = saysSomething(nameOf(element));
  if (isFigure(element)) return `${named ? "" : clip(given || element.id, 30)} ${figureOf(element)}`;
  const icon = iconOf(element).replace(/^([Mm] ?[\d.-]|rgb|hsl).*/, ""); // a path says nothing, a colour comes below
  const id = element.getAttribute("id");
  const marked = clip(given || tellingClasses(icon) || id || tellingClasses(classesOf(element)), 50);
  if (!isShape(element) || FIELD_ROLES.has(roleOf(element))) return marked;
  const image = styledImageOf(element);
  return `${marked} ${icon || marked.includes(image) ? "" : clip(image, 30)} ${image ? "" : fillOf(element)}`;
}

const VALUE_FORMATS = {
  date: "YYYY-MM-DD",
  time: "HH:MM",
  month: "YYYY-MM",
  week: "YYYY-Www",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  color: "#rrggbb",
};

function contentsOf(field, name) {
  const role = roleOf(field);
  const value = field.isContentEditable && !codeBoxOf(field) ? visibleLines(field).join("\n") : contentOf(field);
  const end = (which) => field.getAttribute(which) ?? field.getAttribute(`aria-value${which}`);
  const hint = squash(field.placeholder);
  const boxes = digitBoxesOf(field).length;
  const options = field.localName === "select" && [...field.options].map((option) => quoted(squash(option.label)));
  return [
    isPassword(field) ? `[password${value ? ", filled" : ""}]` : value && `= ${quoted(value)}`,
    field.localName === "input" && VALUE_FORMATS[field.type] && `[${field.type}, as ${VALUE_FORMATS[field.type]}]`,
    codeBoxOf(field)
      ? "[code editor]"
      : field.localName === "textarea" && `[${["multiline", ...scrollFlagsOf(field)].join(", ")}]`,
    hint && !value && hint !== name && `hint ${quoted(hint)}`,
    role === "slider" && `[${end("min") ?? 0}..${end("max") ?? 100}]`,
    boxes > 1 && `[first of ${boxes} boxes]`,
    options && `options: ${options.join(", ")}`,
  ];
}

function shownNameOf(element) {
  const whole = PRESS_ROLES.has(roleOf(element)) && isComposite(element) && !labelledName(element);
  return whole ? visibleText(element) : nameOf(element);
}

function describeControl(element, counter) {
  const [role, name] = [roleOf(element), shownNameOf(element)];
  const parts = [referenceTo(element, counter), role === "text" ? "shape" : role, name && quoted(name)];
  if (!saysSomething(name) || isFigure(element)) {
    const clue = squash(clueTo(element).replace(/[<>]/g, ""));
    parts.push(clue && `<${clue}>`);
  } else if (role === "button" && element.hasAttribute("aria-label")) {
    const text = visibleText(element);
    parts.push(hasLetters(text) && !name.includes(text) && `shows ${quoted(text)}`);
  }
  if (FIELD_ROLES.has(role) && isChecked(element) === null) parts.push(...contentsOf(element, name));
  if (role === "text" && isSurface(element)) parts.push(`[${extentOf(element)}]`);
  return parts.filter(Boolean).join(" ") + inBrackets(flagsOf(element));
}

// An empty area so large that a point in it may matter, such as a pad or a colour field.
const isSurface = (element) => element.offsetWidth > 100 && element.offsetHeight > 100;

// Where a canvas or a drawing lies in a screenshot, so that a point in it can be given from its corner.
function extentOf(element) {
  const box = element.getBoundingClientRect();
  const [width, height, left, top] = [box.width, box.height, box.left, box.top].map(Math.round);
  return `${width}x${height}${self === self.top ? ` at ${left},${top}` : ""}`;
}

function describeMedia(element, counter) {
  const role = roleOf(element);
  const name = nameOf(element) || (role === "img" ? iconOf(element) : "");
  const value = element.getAttribute("aria-valuenow") ?? element.getAttribute("value");
  const parts = [name && quoted(name), value && `= ${value}`, role === "canvas" && `[${extentOf(element)}]`];
  return [referenceTo(element, counter), role, ...parts].filter(Boolean).join(" ");
}
