// What a tool reads of one element or of the window: values, states, options and passwords.

QUESTIONS.inspect = ({ attribute }, element) => ({
  text: editorAround(element) ? squash(contentOf(element)) : visibleText(element),
  value: FIELD_ROLES.has(roleOf(element)) ? contentOf(element) : null,
  values: element.localName === "select" ? [...element.selectedOptions].map((option) => option.value) : [],
  attribute: attribute ? element.getAttribute(attribute) : null,
  whole: element.matches("html,body"),
  password: isPassword(element),
  states: {
    visible:
      isShown(element) &&
      !closest(shownPartOf(element), (each) => styleOf(each).opacity === "0" && !each.matches("input")),
    enabled: !isDisabled(element),
    checked: isChecked(element) ?? (element.hasAttribute("aria-pressed") ? element.ariaPressed === "true" : null),
    focused: element.matches(":focus"),
    expanded: element.hasAttribute("aria-expanded")
      ? element.ariaExpanded === "true"
      : (element.closest("details")?.open ?? null),
    selected: element.matches("option:checked,[aria-selected=true],[aria-current]:not([aria-current=false])"),
    editable: !isDisabled(element) && stateOf(element).editable,
    invalid: element.matches(":invalid,[aria-invalid=true]"),
  },
});

QUESTIONS.selectForTyping = (_, field) => {
  field.focus();
  field.select();
  return field.getRootNode().activeElement === field && !field.readOnly;
};

// Old filters and counters listen for keys and not for input, so a filled field gets one key-up.
QUESTIONS.typed = ({ key }, element) => {
  element.dispatchEvent(new KeyboardEvent("keyup", { key, bubbles: true, composed: true }));
  return valueOf(element);
};

QUESTIONS.value = (_, element) => contentOf(element);

QUESTIONS.options = (_, element) =>
  [...element.options].map((option) => ({
    value: option.value,
    label: squash(option.label),
    disabled: option.matches(":disabled"),
  }));

QUESTIONS.scroll = ({ x, y }, root) => {
  const room = (each) => (x ? each.scrollWidth - each.clientWidth : each.scrollHeight - each.clientHeight);
  const scrolls = (each) => room(each) > 1 && /auto|scroll/.test(styleOf(each)[x ? "overflowX" : "overflowY"]);
  const largest = (boxes) =>
    boxes.sort((one, other) => other.clientWidth * other.clientHeight - one.clientWidth * one.clientHeight)[0];
  const page = document.scrollingElement;
  const inside = () => largest(findAll(root, "*").filter((each) => scrolls(each) && isShown(each)));
  const whole = root === document.documentElement;
  const box =
    (whole ? (room(page) > 1 ? page : inside()) : scrolls(root) ? root : (inside() ?? closest(root, scrolls))) ?? page;
  const before = [box.scrollLeft, box.scrollTop];
  box.scrollBy({ left: x * box.clientWidth * 0.8, top: y * box.clientHeight * 0.8, behavior: "instant" });
  return box.scrollLeft !== before[0] || box.scrollTop !== before[1];
};

const passwordsIn = (root) => findAll(root, "input").filter((field) => isPassword(field) && field.value);
QUESTIONS.passwords = (_, root) => passwordsIn(root).map((field) => field.value);
QUESTIONS.secretCandidates = (_, root) => ({
  passwords: passwordsIn(root).map(pinOf),
  texts: [
    ...[...new Set(piecesOf(root).map((piece) => piece.element))].filter(isInWindow).flatMap((each) => {
      const holder = isInline(each) && sizeOf(parentOf(each)) < 10 ? [parentOf(each)] : [];
      return [each, ...holder].map((part) => [
        pinOf(part),
        sizeOf(part) < 10
          ? visibleText(part)
          : piecesOf(part)
              .filter((piece) => piece.element === part)
              .map((piece) => piece.text)
              .join(" "),
      ]);
    }),
    ...findAll(root, "input,textarea,select").map((field) => [pinOf(field), valueOf(field)]),
  ],
});

function isInWindow(element) {
  const box = element.getBoundingClientRect();
  return !box.height || (box.bottom > 0 && box.top < innerHeight);
}
LOCATORS.anyPinned = ({ pins: wanted }) =>
  wanted.map((pin) => pinned.get(pin)?.deref()).filter((each) => each?.isConnected);

QUESTIONS.title = () => squash(document.title);
QUESTIONS.isLoaded = () => document.readyState === "complete";
