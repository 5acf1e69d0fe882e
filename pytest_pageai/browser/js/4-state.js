// Whether and how an element can be used right now.

function stateOf(element) {
  const part = shownPartOf(element);
  return {
    pin: pinOf(element),
    shownPin: pinOf(part),
    origin: self.origin,
    tag: element.localName,
    type: element.localName === "input" ? element.type : "",
    unseen: element.matches("input,textarea") && (styleOf(element).opacity === "0" || element.offsetWidth <= 2),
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
    if (childElementsOf(box).some((child) => styleOf(child).position === "fixed")) break;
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
    if (boxes.length > 1 && findAll(parentOf(box), "input[maxlength='1']").length === boxes.length)
      return boxes.slice(boxes.indexOf(element));
  }
  return [];
}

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
  const around = closest(element, (each) =>
    each.matches("a[href],button,summary,[role=button],[role=tab],[role=option]"),
  );
  return around && !isComposite(around) ? around : element;
}

QUESTIONS.state = ({ meant, acts }, root) => {
  const element = acts ? controlMeantBy(root, meant) : root;
  return { ...stateOf(element), cover: acts ? coverOf(element) : "", role: roleOf(element), name: nameOf(element) };
};
