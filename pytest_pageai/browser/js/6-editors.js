// Code editors such as Monaco, Ace and CodeMirror 5 draw their text themselves, and hear keys in a hidden field.

const BESIDE_CODE = "[class*=gutter i],[class*=linenumber i],[class*=line-number i],[class*=placeholder i]";
const clipsItsParts = (box) => styleOf(box).overflow === "hidden" && styleOf(box).position !== "static";

// The box in which the editor shows that takes its keys in this element, or null.
function editorAround(input) {
  if (input.localName !== "textarea" && !input.editContext) return null;
  const { position, visibility } = styleOf(input);
  if (position !== "absolute" || visibility !== "visible" || input.tabIndex < 0 || !isRendered(input)) return null;
  const parent = parentOf(input);
  const isTuckedAway = parent.childElementCount === 1 && isClippedAway(parent);
  if (!isTuckedAway && Math.min(input.offsetWidth, input.offsetHeight) > 3) return null;
  const box = isTuckedAway ? parentOf(parent) : parent;
  return clipsItsParts(box) && hasBox(box) ? box : null;
}

function inputOfEditor(box) {
  if (!clipsItsParts(box)) return null;
  const fields = box.querySelectorAll(":scope>textarea,:scope>*>textarea,:scope>[role=textbox]");
  return [...fields].find((field) => editorAround(field) === box) ?? null;
}

// The lines that are drawn now, which for a long text is only a part of it. Their order in the DOM may be any.
function codeIn(box) {
  const lines = new Map();
  for (const node of textNodesIn(box)) {
    if (closest(parentOf(node), (each) => each === box || each.matches(BESIDE_CODE)) !== box) continue;
    const line = closest(parentOf(node), (each) => !/^inline|contents/.test(styleOf(each).display));
    lines.set(line, (lines.get(line) ?? "") + node.data.replaceAll("\u00a0", " ").replaceAll("\u200b", ""));
  }
  const topOf = (line) => line.getBoundingClientRect().top;
  const inOrder = [...lines].sort(([one], [other]) => topOf(one) - topOf(other)).map(([, text]) => text);
  return inOrder.filter((text) => text.trim()).join("\n");
}

// Others, such as CodeMirror 6, are editable elements, which differ from rich text only by their looks.
const isEditableCode = (field) =>
  field.isContentEditable &&
  /^(pre|break-spaces)/.test(styleOf(field).whiteSpace) &&
  /mono|courier|consolas|menlo/i.test(styleOf(field).fontFamily);
const codeBoxOf = (field) => editorAround(field) ?? (isEditableCode(field) ? field : null);

// What a field holds, wherever it shows that.
const contentOf = (field) => (codeBoxOf(field) ? codeIn(codeBoxOf(field)) : valueOf(field));

QUESTIONS.isCodeEditor = (_, field) => !!codeBoxOf(field);

// Typed text would have its brackets closed and its lines indented, and pasted text has not. False if nothing took it.
QUESTIONS.paste = ({ text }, input) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !input.dispatchEvent(event);
};
