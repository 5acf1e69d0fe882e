// What a person does, as a queue of gestures. A click or key is held back from the page until Python has taken its
// element's identity and carries it out. Typing reaches the page at once, and is queued when it is over.

(() => {
  const TYPED =
    "textarea,input:not([type=checkbox],[type=radio],[type=file],[type=submit],[type=button],[type=reset],[type=image])";
  const MOUSE = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"];
  const OTHERS = ["keydown", "keypress", "keyup", "beforeinput", "input", "change", "paste", "focusin", "focusout"];
  const SECOND_CLICK_MS = 300;
  const queue = [];
  const heldKeys = new Set();
  let records = false;
  let press = null; // the held press of a mouse button, to which the mouse events up to the next press belong
  let typing = null;
  let expected = null; // the step that Playwright is carrying out, whose events are trusted like a person's
  let lastInput = null; // the last event of a code that is complete, since the page may leave on it

  function hold(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  const fieldOf = (element) =>
    element.matches(TYPED)
      ? element
      : element.isContentEditable
        ? closest(element, (each) => !parentOf(each)?.isContentEditable)
        : null;
  const modifiersOf = (event) => ["Control", "Alt", "Meta", "Shift"].filter((name) => event.getModifierState(name));

  function endTyping() {
    if (typing) queue.push(typing);
    typing = null;
  }

  function add(kind, element, details = {}) {
    endTyping();
    queue.push({ kind, pin: element ? pinOf(element) : null, at: Date.now(), ...details });
  }

  function usePanel(part) {
    const field = fieldOf(focusedElement());
    if (part === "email") {
      const text = field?.value ?? "";
      if (field && typing?.pin === pinOf(field)) typing = null;
      add(field ? "email" : "note", field, { text: field ? text : "First click the field for the address." });
    } else if (part === "move") queue.push({ kind: "move", at: Date.now() });
    else if (part === "resume" || part === "stop") add(part, null, { text: personPanel.said() });
  }

  function focusedElement() {
    let element = document.activeElement ?? document.documentElement;
    while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  function isExpected(target) {
    if (
      !expected?.presses ||
      (expected.element && !holds(expected.element, target) && target.closest("label")?.control !== expected.element)
    )
      return false;
    expected.presses--;
    return true;
  }

  // A click is replayed at the middle of its element, so a wide box with other things in it will not do.
  function clickedIn(target) {
    const control = closest(target, (each) => isControl(each) || each.localName === "label");
    const safe = (element) =>
      sizeOf(element) <= 12 && !element.matches("html,body") && !childElementsOf(element).some(hasControls);
    if (control && (roleOf(control) !== "clickable" || safe(control))) return control;
    return safe(target) ? target : null;
  }

  // The element whose :hover rule reveals this one, as in a menu that opens under the mouse.
  function revealerOf(element) {
    const rulesIn = (holder) =>
      [...(holder.cssRules ?? [])].flatMap((rule) => [rule, ...(rule.selectorText ? [] : rulesIn(rule))]);
    const readable = [...document.styleSheets].filter((sheet) => !sheet.href || sheet.href.startsWith(`${origin}/`));
    for (const rule of readable.flatMap(rulesIn)) {
      if (!rule.selectorText?.includes(":hover") || !(rule.style.display || rule.style.visibility)) continue;
      const revealed = element.closest(rule.selectorText);
      if (revealed && /:hover[^,]*[ >+~]/.test(rule.selectorText)) {
        const siblings = childElementsOf(parentOf(revealed)).filter((each) => each !== revealed && hasBox(each));
        return siblings.length === 1 ? siblings[0] : parentOf(revealed);
      }
    }
    return null;
  }

  function onPress(event, target) {
    press = null;
    if (isExpected(target)) return;
    const part = personPanel.partAt(event);
    if (part) press = { part };
    else if (!records || target.closest("select,input[type=file]")) return;
    else if (fieldOf(target)) {
      if (typing?.pin !== pinOf(fieldOf(target))) add("focus", fieldOf(target));
    } else if (!(
      target.clientWidth &&
      target.scrollHeight > target.clientHeight &&
      event.offsetX >= target.clientWidth
    )) {
      const element = clickedIn(target);
      const revealer = element && revealerOf(element);
      press = {
        target,
        element,
        x: event.clientX,
        y: event.clientY,
        offset: [event.offsetX, event.offsetY],
        revealer: revealer && pinOf(revealer),
      };
    }
  }

  function onRelease(event) {
    const { element, revealer } = press;
    if (press.part) return personPanel.partAt(event) === press.part && usePanel(press.part);
    const [dx, dy] = [event.clientX - press.x, event.clientY - press.y];
    const under = topElementAt(event.clientX, event.clientY);
    if (Math.hypot(dx, dy) > 10) {
      const handle = closest(
        press.target,
        (each) =>
          each.matches("[draggable=true],[role=slider],canvas") || /grab|move|resize/.test(styleOf(each).cursor),
      );
      const onto = under && handle && !holds(handle, under) && roleOf(handle) !== "slider";
      if (handle) return add("drag", handle, onto ? { target: pinOf(under) } : { dx, dy });
      if (!element || !holds(element, under))
        return add("note", null, { text: "That does not look draggable, so nothing was done." });
    }
    if (!element) return add("note", null, { text: "Nothing to click there. To close a menu, press Escape." });
    if (event.altKey) return add("hover", element);
    const last = queue.at(-1);
    if (
      press.second &&
      last?.kind === "click" &&
      last.pin === pinOf(element) &&
      !event.button &&
      isChecked(element.control ?? element) === null
    ) {
      return Object.assign(last, { kind: "doubleClick" });
    }
    const point = element.localName === "canvas" ? press.offset : null;
    add("click", element, {
      button: ["left", "middle", "right"][event.button],
      modifiers: modifiersOf(event),
      point,
      revealer,
    });
  }

  function onMouse(event, target) {
    if (event.type === "pointerdown") onPress(event, target);
    // A click with no detail comes from a key, such as Enter in a form.
    if (!press || (event.type === "click" && !event.detail)) return;
    if (event.type === "mousedown") press.second = event.detail === 2;
    // Cancelling a pointer event would also cancel the mouse events that tell a double click.
    if (event.type.startsWith("pointer") || press.part === "say") event.stopImmediatePropagation();
    else hold(event);
    if (event.type === "pointerup") onRelease(event);
  }

  function onKey(event, target) {
    const { key } = event;
    if (["Shift", "Control", "Alt", "Meta", "AltGraph", "CapsLock", "Dead"].includes(key) || event.isComposing) return;
    heldKeys.delete(event.code);
    if (expected?.keys && (expected.keys === "all" ? holds(expected.element, target) : isExpected(target))) return;
    const field = fieldOf(target);
    const modifiers = modifiersOf(event).filter((name) => name !== "Shift" || key.length > 1);
    const chord = [...modifiers, key === " " ? "Space" : key].join("+");
    const control = target.matches("html,body") ? null : target;
    if (key === "Tab") return typing && add("tab", field, { key: chord });
    if (field && key === "Enter" && !field.matches("input") && !event.ctrlKey && !event.metaKey) {
      // A new line, unless the app takes the key for itself, as a chat does.
      return setTimeout(
        () => event.defaultPrevented && field.matches("textarea") && add("pressed", field, { key: chord }),
      );
    }
    const inField =
      /^(Enter|Escape)$/.test(key) ||
      (/^Arrow(Up|Down)$/.test(key) && field?.matches("[type=text],[type=search],input:not([type])"));
    const scrolls = !control && /^(Arrow|Page|Home|End| $)/.test(key);
    const forBrowser =
      /^F\d/.test(key) ||
      (event.altKey && key.startsWith("Arrow")) ||
      ((event.ctrlKey || event.metaKey) && /^[acflrtvwx=+0-]$/i.test(key));
    if (field ? !inField : scrolls || forBrowser || target.closest("select,input[type=file]")) return;
    hold(event);
    heldKeys.add(event.code);
    const clicks =
      (key === " " && target.matches("button,summary,input")) ||
      (chord === "Enter" && target.matches("button,summary,a[href]"));
    if (!event.repeat) add(clicks && !field ? "click" : "key", control, { key: chord, modifiers: [] });
  }

  function onInput(event, target) {
    if (target.matches("select,input[type=file]")) {
      event.stopImmediatePropagation();
      if (event.type !== "input") return;
      if (target.files) return add("upload", target, { values: [...target.files].map((file) => file.name) });
      const labels = [...target.options].map((option) => squash(option.label));
      const nameOfOption = ({ index, value }) =>
        labels.indexOf(labels[index]) === labels.lastIndexOf(labels[index]) ? labels[index] : value;
      if (queue.at(-1)?.kind === "select" && queue.at(-1).pin === pinOf(target)) queue.pop();
      return add("select", target, { values: [...target.selectedOptions].map(nameOfOption) });
    }
    let field = fieldOf(target);
    if (!field || event.type !== "input" || (expected?.keys === "all" && expected.element === field)) return;
    const group = typing?.boxes.includes(pinOf(field)) ? typing.boxes.map(elementAt) : digitBoxesOf(field);
    field = group[0] ?? field;
    if (typing?.pin !== pinOf(field)) endTyping();
    const text = group.length
      ? group.map((box) => box.value).join("")
      : (field.value ?? field.innerText.replace(/\n$/, ""));
    typing = {
      kind: "type",
      pin: pinOf(field),
      at: typing?.at ?? Date.now(),
      text,
      boxes: group.map(pinOf),
      password: isPassword(field),
    };
    const isCode = group.length > 1 || field.matches("[autocomplete=one-time-code]");
    if (isCode && text.length === (group.length > 1 ? group.length : field.maxLength)) {
      event.stopImmediatePropagation();
      lastInput = { pin: typing.pin, target, event };
      endTyping();
    }
  }

  function onEvent(event) {
    const target = event.composedPath().find((each) => each.nodeType === 1);
    if (!event.isTrusted || !target) return;
    memos = new Map();
    if (MOUSE.includes(event.type)) return onMouse(event, target);
    if (personPanel.owns(event)) {
      event.stopImmediatePropagation(); // the page's shortcuts and focus traps stay out of it
      const part = personPanel.focused();
      if (event.type !== "keydown" || !(event.key === "Enter" || (event.key === " " && part !== "say"))) return;
      event.preventDefault();
      return usePanel(part === "say" ? "resume" : part);
    }
    if (!records) return;
    if (event.type === "keydown") onKey(event, target);
    else if (event.type === "keyup" && heldKeys.delete(event.code)) hold(event);
    else if (event.type === "input" || event.type === "change") onInput(event, target);
  }

  QUESTIONS.personArrives = (state) => {
    records = state.records;
    for (const type of [...MOUSE, ...OTHERS]) addEventListener(type, onEvent, true);
    if (self === top) personPanel.show(state);
  };

  // A click waits for a moment, since it may become a double click. Typing that began `before` a time counts as over.
  QUESTIONS.personGestures = (state) => {
    QUESTIONS.personArrives(state);
    expected = null;
    if (typing?.at < state.before) endTyping();
    const last = queue.at(-1);
    const waits = last?.kind === "click" && Date.now() - last.at < SECOND_CLICK_MS;
    return { gestures: queue.splice(0, queue.length - waits), typing: !!typing };
  };

  QUESTIONS.personExpects = ({ pin, presses, keys }) => {
    expected = { element: pin ? elementAt(pin) : null, presses, keys };
  };

  // Ends the typing of a field. Where `text` is given, it takes the place of what was typed, and the focus stays where it is.
  QUESTIONS.personTyped = ({ text }, field) => {
    if (text !== null) {
      field[field.matches("input,textarea") ? "value" : "innerText"] = text;
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    }
    if (lastInput?.pin !== pinOf(field)) return;
    const { target, event } = lastInput;
    lastInput = null;
    target.dispatchEvent(
      new InputEvent("input", { bubbles: true, composed: true, data: event.data, inputType: event.inputType }),
    );
  };

  QUESTIONS.personLeaves = (_, root) => {
    for (const type of [...MOUSE, ...OTHERS]) removeEventListener(type, onEvent, true);
    queue.length = 0;
    press = typing = expected = lastInput = null;
    personPanel.hide();
    return QUESTIONS.passwords(_, root);
  };
})();
