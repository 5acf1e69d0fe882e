// What an element is and what it is called.

// A form's fields hide its properties of the same name, such as `children`, `labels`, `role` and `id`.
const childElementsOf = (parent) => [...parent.childNodes].filter((child) => child.nodeType === 1);

const TAG_ROLES = {
  button: "button",
  summary: "button",
  textarea: "textbox",
  option: "option",
  img: "img",
  canvas: "canvas",
  iframe: "iframe",
  frame: "iframe",
  table: "table",
  tr: "row",
  td: "cell",
  th: "cell",
  ul: "list",
  ol: "list",
  li: "listitem",
  article: "article",
  dialog: "dialog",
  form: "form",
  fieldset: "group",
  nav: "navigation",
  main: "main",
  aside: "complementary",
  progress: "progressbar",
  meter: "meter",
  output: "status",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
};
const INPUT_ROLES = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
  file: "file",
};
const setOf = (words) => new Set(words.split(" "));
const FIELD_ROLES = setOf("textbox searchbox spinbutton combobox listbox slider checkbox radio switch file");
const PRESS_ROLES = setOf("button link tab menuitem menuitemcheckbox menuitemradio option treeitem clickable");
const GROUP_ROLES = setOf(
  "table grid treegrid list form group radiogroup region navigation main complementary banner contentinfo " +
    "dialog menu menubar tablist tabpanel toolbar tree search",
);
const isControl = (element) => FIELD_ROLES.has(roleOf(element)) || PRESS_ROLES.has(roleOf(element));

const roleOf = memoized((element) => {
  const tag = element.localName;
  const given = element.getAttribute("role")?.trim().split(" ")[0];
  if (given === "menu" && element.getAttribute("aria-expanded") === "false") return "button"; // only its trigger shows
  if (given && !["none", "presentation", "generic"].includes(given)) {
    return { alertdialog: "dialog", gridcell: "cell", columnheader: "cell", rowheader: "cell" }[given] ?? given;
  }
  if (tag === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" && element.hasAttribute("href")) return "link";
  if (element.isContentEditable && !parentOf(element)?.isContentEditable) return "textbox";
  if ((tag === "header" || tag === "footer") && !element.closest("main,article,section,aside,nav,dialog")) {
    return tag === "header" ? "banner" : "contentinfo";
  }
  if (tag === "section" && labelledName(element)) return "region";
  return (!given && TAG_ROLES[tag]) || (looksClickable(element) ? "clickable" : "text");
});

function looksClickable(element) {
  if (element.matches("label,html,body,slot")) return false;
  if (element.matches("a,[onclick],[onmousedown],[draggable=true],[tabindex]:not([tabindex^='-'])")) return true;
  const { cursor } = styleOf(element);
  return /pointer|grab|move/.test(cursor) && cursor !== styleOf(parentOf(element)).cursor;
}

// The text that names an element from inside, as assistive technology would read it.
function spokenText(node, skip) {
  if (node.nodeType === 3) return node.data;
  if (node.nodeType !== 1 || node === skip || node.matches("[aria-hidden=true],input,select,textarea")) return "";
  if (node.localName === "svg") return ` ${node.getAttribute("aria-label") ?? node.textContent} `;
  if (!isRendered(node)) return "";
  const text = node.getAttribute("aria-label") || node.getAttribute("alt") || spokenContent(node, skip);
  return isInline(node) && !node.matches("br,img") ? text : ` ${text} `;
}

const spokenContent = (element, skip) => [...childrenOf(element)].map((child) => spokenText(child, skip)).join("");

// `element.labels` walks the whole document for each element.
const labelsIn = memoized((root) => Map.groupBy(root.querySelectorAll("label"), (label) => label.control));
const ownLabelsOf = (element) => labelsIn(element.getRootNode()).get(element) ?? [];

function labelsOf(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const named = ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
  // A custom select may be "labelled" by the value that it shows.
  const labels = element.getAttribute("role") === "combobox" ? named.filter((each) => !holds(element, each)) : named;
  return labels.length ? labels : ownLabelsOf(element);
}

function labelledName(element) {
  const given = squash(element.getAttribute("aria-label"));
  if (given && !element.hasAttribute("aria-labelledby")) return given;
  const texts = labelsOf(element).map((label) =>
    isRendered(label) ? spokenContent(label, element) : label.textContent,
  );
  return squash(texts.join(" ")) || given;
}

const endsLabelSearch = (box) =>
  box.matches("tr,li,body,form") || (box.matches("td,th") && headersOf(tableOf(box)).some(Boolean));
const cannotBeLabel = (node) =>
  node.nodeType === 1 && (node.matches("h1,h2,h3") || sizeOf(node) > 6 || hasControls(node));

function textTowards(direction, element) {
  let branch = element;
  for (let level = 0; level < 3 && branch && !endsLabelSearch(branch); level++, branch = parentOf(branch)) {
    for (let node = branch[direction]; node; node = node[direction]) {
      if (cannotBeLabel(node)) return "";
      const text = squash(spokenText(node));
      if (/[\p{L}\p{N}]/u.test(text)) return text.length > 80 ? "" : text;
    }
  }
  return "";
}

const isTickable = (element) => ["checkbox", "radio", "switch"].includes(roleOf(element));

// The text just before an element (or, for a box to tick, just after it), where a person reads its label.
const textBeside = memoized((element) => {
  const after = isTickable(element) ? textTowards("nextSibling", element) : "";
  // A text that ends in a colon labels what follows it.
  return after && !after.endsWith(":") ? after : textTowards("previousSibling", element) || after;
});

const CONTROLS = "a[href],button,input:not([type=hidden]),select,textarea,[role=button],[role=link],[role=checkbox]";
const hasControls = (element) =>
  (element.matches(CONTROLS) && isShown(element)) || [...element.querySelectorAll(CONTROLS)].some(isShown);

// Whether an element holds several texts, so that it is known by one of them and not by all.
const isComposite = memoized((element) => {
  const role = roleOf(element);
  if (FIELD_ROLES.has(role) || !element.firstElementChild) return false;
  if (GROUP_ROLES.has(role) || role === "row" || sizeOf(element) > MOST_IN_ITEM) return true;
  return piecesOf(element).length > (PRESS_ROLES.has(role) || role === "heading" ? 2 : 1);
});

const attributeOf = (element, ...names) => names.map((name) => squash(element.getAttribute(name))).find(Boolean) ?? "";

// The name that the markup gives an element, or "".
function statedName(element) {
  const role = roleOf(element);
  const labelled = labelledName(element);
  if (labelled || GROUP_ROLES.has(role)) return labelled;
  if (element.matches("input[type=submit],input[type=button],input[type=reset]")) {
    return squash(element.value) || { submit: "Submit", reset: "Reset" }[element.type] || attributeOf(element, "title");
  }
  if (FIELD_ROLES.has(role)) {
    const own = isTickable(element) ? squash(spokenContent(element)) : "";
    return own || attributeOf(element, "title", "placeholder", "aria-placeholder", "data-placeholder");
  }
  if (isComposite(element)) return "";
  const own = role === "iframe" || role === "canvas" ? "" : squash(spokenContent(element));
  return own || attributeOf(element, "alt", "title") || squash(element.querySelector("[title]")?.getAttribute("title"));
}

// Where the markup gives no name, a person goes by the text beside a field, or by the title of a card.
function guessedName(element) {
  if (FIELD_ROLES.has(roleOf(element))) return textBeside(element);
  return PRESS_ROLES.has(roleOf(element)) && isComposite(element) ? (leadOf(piecesOf(element))?.text ?? "") : "";
}

const nameOf = memoized((element) => clip(statedName(element) || guessedName(element), 200));

const STATE_CLASS = /active|selected|hover|focus|open|show|disabled|checked|current|odd|even|first|last|^(is|has|ng)-/;
const stableClasses = (element) =>
  classesOf(element)
    .split(/\s+/)
    .filter((name) => /^[a-z][a-z_-]+$/i.test(name) && !STATE_CLASS.test(name));

// What an icon shows, as far as the markup tells.
function iconOf(element) {
  if (sizeOf(element) > 12) return "";
  const fileName = (url) => (url.startsWith("data:") ? "" : url.split("?")[0].split(/[/#]/).pop().split(".")[0]);
  const clues = [element, ...findAll(element, "*")].flatMap((part) => [
    ...classesOf(part)
      .split(/\s+/)
      .filter((name) => /icon[-_].|.[-_]icon|^(fa|bi|mdi|lucide|ti|ri|ph)-/.test(name)),
    part.getAttribute("data-icon"),
    part.matches("[aria-hidden=true]") && !part.firstElementChild && squash(part.textContent),
    part.matches("img,use") &&
      fileName(part.getAttribute("src") ?? part.getAttribute("href") ?? part.getAttribute("xlink:href") ?? ""),
  ]);
  const drawn = element.querySelector("path")?.getAttribute("d")?.slice(0, 24);
  const colour = element.getAttribute("fill") ?? element.style?.backgroundColor;
  return clip(clues.filter(Boolean).join(" ") || drawn || colour || "", 80);
}

const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
const testIdOf = (element) => attributeOf(element, ...TEST_IDS);

function isDisabled(element) {
  return element.matches(":disabled") || !!closest(element, (each) => each.matches("[aria-disabled=true],[inert]"));
}

function isChecked(element) {
  if (element.matches("input[type=checkbox],input[type=radio]")) return element.checked;
  const state = element.getAttribute("aria-checked");
  return state === null ? null : state === "true";
}

function valueOf(element) {
  if (element.localName === "select")
    return [...element.selectedOptions].map((option) => squash(option.label)).join(", ");
  if (element.matches("input[type=file]")) return [...element.files].map((file) => file.name).join(", ");
  if (element.matches("input,textarea")) return element.value;
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? visibleText(element);
}

// A field stays a password field after its "show password" button has turned it into plain text.
const passwordFields = new WeakSet();
function isPassword(element) {
  if (element.matches("input[type=password],input[autocomplete$=-password]")) passwordFields.add(element);
  return passwordFields.has(element);
}
