// The panel that a person sees while they have the browser. Its closed shadow root keeps it out of views and checks.

const personPanel = (() => {
  const STYLE = `
    .card { box-sizing: border-box; width: 320px; padding: 14px; display: grid; gap: 10px; border-radius: 14px;
      font: 13px/1.4 system-ui, sans-serif; color: #e8eaf2; background: #1b1e2b; direction: ltr;
      box-shadow: 0 0 0 1px #ffffff26, 0 10px 30px #00000059; overflow-wrap: anywhere; }
    .top, .buttons { display: flex; align-items: center; gap: 8px; }
    .dot { width: 9px; height: 9px; border-radius: 50%; background: #4ade80; }
    .busy .dot { background: #fbbf24; }
    .title { flex: 1; font-weight: 600; font-size: 14px; }
    .task { max-height: 7em; overflow: auto; white-space: pre-line; }
    .steps, .names { color: #a9afc6; font-size: 12px; white-space: pre-line; }
    .steps { border-left: 2px solid #3a3f58; padding-left: 8px; }
    .note { padding: 6px 8px; border-radius: 8px; color: #fde68a; background: #3b3214; font-size: 12px; }
    div:empty:not(.dot), [hidden] { display: none; }
    input, button { box-sizing: border-box; font: inherit; color: inherit; border: 1px solid #3a3f58; border-radius: 8px; padding: 6px 10px; }
    input { width: 100%; background: #11131c; }
    input::placeholder { color: #8d93ab; }
    button { background: none; cursor: pointer; white-space: nowrap; }
    button:hover { background: #2a2f44; }
    :focus-visible { outline: 2px solid #a5b4fc; outline-offset: 1px; }
    .move { padding: 0 6px; border: 0; color: #a9afc6; font-size: 16px; }
    .resume { margin-left: auto; font-weight: 600; color: #fff; background: #4f46e5; border-color: #4f46e5; }
    .resume:hover { background: #6366f1; }`;
  const CORNERS = ["auto 16px 16px auto", "auto auto 16px 16px", "16px auto auto 16px", "16px 16px auto auto"];
  const parts = {};
  let host, shadow;

  function add(parent, tag, name, text = "") {
    parts[name] = Object.assign(document.createElement(tag), { className: name, textContent: text });
    return parent.appendChild(parts[name]);
  }

  function build() {
    host = document.createElement("pageai-panel");
    host.popover = "manual";
    shadow = host.attachShadow({ mode: "closed" });
    // A constructed sheet is allowed under a strict content security policy, where a style element is not.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    shadow.adoptedStyleSheets = [sheet];
    const card = add(shadow, "section", "card");
    card.ariaLabel = "pageai";
    const top = add(card, "div", "top");
    add(top, "div", "dot");
    add(top, "div", "title");
    add(top, "button", "move", "⇄").title = "Move to another corner";
    for (const name of ["task", "names", "steps", "note"]) add(card, "div", name);
    parts.note.role = "status";
    add(card, "input", "say");
    const buttons = add(card, "div", "buttons");
    add(buttons, "button", "stop", "Fail test");
    add(buttons, "button", "email", "Random email").title = "Type a random address into the field that has the focus";
    add(buttons, "button", "resume");
  }

  // The panel's coming and going is no change of the page.
  function quietly(change) {
    change();
    observer.takeRecords();
  }

  function show(state) {
    if (!host) build();
    for (const name of ["title", "task", "names", "steps", "note", "resume"]) {
      if (parts[name].textContent !== state[name]) parts[name].textContent = state[name];
    }
    parts.card.classList.toggle("busy", state.busy);
    parts.say.hidden = !state.asks;
    parts.say.placeholder = parts.say.ariaLabel = state.asks;
    parts.email.hidden = !state.records;
    // While a step is carried out, the panel covers nothing. Otherwise it goes where a modal dialog leaves it usable.
    const parent = (!state.busy && [...document.querySelectorAll("dialog:modal")].at(-1)) || document.documentElement;
    quietly(() => {
      const rules = `all:initial;position:fixed;inset:${CORNERS[state.corner % 4]};pointer-events:${state.busy ? "none" : "auto"};`;
      host.style.cssText = rules.replaceAll(";", "!important;");
      if (host.parentNode !== parent) parent.append(host);
      if (!host.matches(":popover-open")) host.showPopover();
    });
  }

  function lies(element, { clientX: x, clientY: y }) {
    const box = element.getBoundingClientRect();
    return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
  }

  return {
    show,
    hide: () => quietly(() => host?.remove()),
    said: () => parts.say?.value.trim() ?? "",
    owns: (event) => !!host && event.composedPath().includes(host),
    focused: () => shadow.activeElement?.className,
    // By position, because a busy panel takes no pointer events.
    partAt: (event) =>
      host?.isConnected
        ? ["resume", "stop", "email", "move", "say", "card"].find((name) => lies(parts[name], event))
        : undefined,
  };
})();
