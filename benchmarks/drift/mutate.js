// Seeded changes to a page. This runs in the page's own world, so the matcher, in its isolated one, cannot see `truth`.
(() => {
  const CONTROLS =
    "a[href],button,input:not([type=hidden]),select,textarea,summary,[role=combobox],.flatpickr-day," +
    "sl-button,sl-input,sl-textarea,sl-checkbox,sl-switch";
  const FIELDS = "input:not([type=submit],[type=button]),select,textarea,[role=combobox],[label],sl-checkbox,sl-switch";
  const ICON_CLASS = /icon|^fa[srb]?$|^fa-/;
  const all = (selector, root = document.body) => [...root.querySelectorAll(selector)];
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  let pristine, truth, meant, instruction, state;

  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const shuffled = (items) => items.map((item) => [random(), item]).sort((a, b) => a[0] - b[0]).map(([, item]) => item);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const hashed = (name) => "x" + [...name].reduce((sum, each) => (sum * 33 + each.charCodeAt(0)) % 99999989, 7);
  const renamedClass = (name) => (ICON_CLASS.test(name) ? name : hashed(name));

  function shows(element) {
    const box = element.getBoundingClientRect();
    return element.checkVisibility({ visibilityProperty: true }) && box.width > 2 && box.height > 2 && box.right > 0;
  }

  function textNodes(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return nodes.filter((node) => node.data.trim() && !node.parentElement.closest("style,script,option"));
  }

  function wordsFor(element) {
    const given = element.getAttribute("aria-label") ?? element.getAttribute("label") ?? element.labels?.[0]?.innerText;
    const own = element.matches("select") ? "" : element.innerText;
    return tidy(given || own || element.placeholder || (element.type === "submit" && element.value) || element.title);
  }

  // A person could not say which of two identical things is meant either, so there is no truth for them.
  function hasIdenticalTwin(element) {
    const looks = (each) => each.localName + (tidy(each.innerText) || each.outerHTML) + (each.ariaLabel ?? "");
    for (let each = element; each !== document.body; each = each.parentElement) {
      if ([...each.parentElement.children].some((other) => other !== each && looks(other) === looks(each))) return true;
    }
    return false;
  }

  // Every style rule also applies under the new names, so a renamed page looks the same.
  function aliasStyles(rules) {
    for (const rule of rules) {
      if (rule.selectorText) {
        const rename = (_, sign, name) => sign + (sign === "." ? renamedClass(name) : hashed(name));
        rule.selectorText += ", " + rule.selectorText.replace(/([.#])([a-z_-][\w-]*)/gi, rename);
      }
      aliasStyles(rule.styleSheet?.cssRules ?? rule.cssRules ?? []);
    }
  }

  function retag(element, tag) {
    const other = document.createElement(tag);
    for (const attribute of element.attributes) other.setAttributeNode(attribute.cloneNode());
    other.append(...element.childNodes);
    element.replaceWith(other);
    if (element === truth) truth = other;
    return other;
  }

  // A copy that is another thing: it has its own ids, field names and addresses.
  function stranger(element) {
    const copy = element.cloneNode(true);
    for (const each of [copy, ...all("*", copy)]) {
      if (each.matches("a[href]")) each.href = `/other${each.pathname}`;
      for (const name of ["id", "for", "name", "data-testid", "aria-labelledby"]) {
        if (each.hasAttribute(name) && !each.closest("svg")) each.setAttribute(name, `other${each.getAttribute(name)}`);
      }
    }
    return copy;
  }

  function reword(element, change) {
    const node = textNodes(element).find((each) => /\p{L}/u.test(each.data));
    if (node) node.data = change(node.data.trim());
    const names = ["aria-label", "label", "title", "placeholder", ...(element.type === "submit" ? ["value"] : [])];
    const present = names.filter((name) => element.getAttribute(name));
    for (const name of present) element.setAttribute(name, change(element.getAttribute(name)));
    return !!node || present.length > 0;
  }

  const rowOf = (element) => element.closest("tbody>tr:has(td)");

  function addRowTwin(row) {
    const copy = stranger(row);
    const cells = [...copy.children].filter((cell) => /\p{L}/u.test(cell.textContent));
    const names = cells.slice(0, 1).flatMap(textNodes).map((node) => node.data.trim());
    for (const node of textNodes(copy)) if (names.includes(node.data.trim())) node.data = `${node.data.trim()} Junior`;
    for (const each of all("[aria-label]", copy)) each.ariaLabel += " Junior";
    if (names.length) row.before(copy);
  }

  // Only some of these have a title that the markup declares.
  const NAMESAKE_BOXES = [
    "<section><h2>Partner offers</h2><p>Chosen for you by our partners.</p></section>",
    "<fieldset><legend>Partner offers</legend></fieldset>",
    "<aside><p>Chosen for you by our partners.</p></aside>",
    "<div class=card><div class=card-header>Partner offers</div><p>Chosen for you by our partners.</p></div>",
    "<div><div style='font-weight:bold'>Partner offers</div></div>",
  ];

  // A control of the same kind and name, in a box about something else: at an end of the page, or next to the target's.
  function addNamesake() {
    const box = document.createRange().createContextualFragment(pick(NAMESAKE_BOXES)).firstChild;
    const copy = stranger(truth);
    const label = truth.labels?.[0] && Object.assign(document.createElement("label"), { textContent: wordsFor(truth) });
    label?.append(copy);
    box.append(label ?? copy);
    const part = truth.closest("table") ?? truth.closest("form,section,nav");
    const places = [[document.body, "afterbegin"], [document.body, "beforeend"], ...(part ? [[part, "afterend"]] : [])];
    const [beside, where] = pick(places);
    beside.insertAdjacentElement(where, box);
  }

  // Each change gives false where it does not apply to the target.
  const KEEPING = {
    "ids and classes"() {
      const references = ["id", "for", "aria-labelledby", "aria-describedby", "aria-controls"];
      for (const each of all("*").filter((element) => !element.closest("svg"))) {
        each.className = [...each.classList].map(renamedClass).join(" ");
        for (const name of references.filter((reference) => each.getAttribute(reference))) {
          each.setAttribute(name, each.getAttribute(name).split(" ").map(hashed).join(" "));
        }
      }
    },
    wrappers() {
      const wrappable = all("div,form,p,table,ul,input,button,a").filter(() => random() < 0.15);
      for (const each of new Set([truth, ...wrappable])) {
        const wrapper = document.createElement(getComputedStyle(each).display.startsWith("inline") ? "span" : "div");
        each.replaceWith(wrapper);
        wrapper.append(each);
      }
    },
    order() {
      for (let each = truth; each !== document.body; each = each.parentElement) {
        const siblings = [...each.parentElement.children];
        const like = siblings.filter((other) => other.localName === each.localName && other.querySelector("*"));
        const isLabel = (node) => (node.nodeType === 3 ? node.data.trim() : node.matches?.("h1,h2,h3,h4,h5,h6,label"));
        const hasLooseLabels = [...each.parentElement.childNodes].some(isLabel);
        const isItem = each.matches("tr:has(td),li,section,fieldset") || (each.className && !hasLooseLabels);
        const items = like.filter((other) => other.matches("tr:has(td),li") || other.classList[0] === each.classList[0]);
        if (!isItem || each.matches("td,th") || items.length < 2) continue;
        const slots = items.map((item) => item.parentNode.insertBefore(document.createComment(""), item));
        shuffled(items).forEach((item, index) => slots[index].replaceWith(item));
      }
    },
    // To an end of its form or bar. Its words go with it, and it is the only one there that has them.
    moved() {
      const home = truth.parentElement.closest("td,th,fieldset,form,nav,header,footer,section");
      const words = wordsFor(truth);
      if (!home || !/\p{L}/u.test(words) || truth.matches(FIELDS) || all("h1,h2,h3,h4,h5,h6,legend", home).length) return false;
      if (all(CONTROLS, home).filter((each) => wordsFor(each) === words).length > 1) return false;
      home[pick(["prepend", "append"])](truth);
    },
    relabelled() {
      const isOnlyOne = truth.name && document.getElementsByName(truth.name).length === 1;
      return !!isOnlyOne && truth.matches(FIELDS) && reword(truth.labels?.[0] ?? truth, (text) => `Your ${text}`);
    },
    tags() {
      if (truth.matches("a")) retag(truth, "button").removeAttribute("href");
      else if (truth.matches("button")) retag(truth, "a").setAttribute("href", "#");
      const table = truth.closest("table");
      if (!table) return;
      for (const header of all("thead,tr:not(:has(td))", table)) if (!header.contains(truth)) header.remove();
      for (const part of [...all("td,th,tr,tbody,thead,tfoot", table), table]) {
        const isRow = part.matches("tr");
        const box = retag(part, "div");
        if (isRow) box.className = "card";
      }
    },
    twins() {
      addNamesake();
      if (rowOf(truth)) return addRowTwin(rowOf(truth));
      const copy = stranger(truth);
      if (!truth.matches(FIELDS) && reword(copy, (text) => `${text} later`)) truth.before(copy);
    },
    "volatile text"() {
      const volatile = /\d+(?=[:/]\d| \p{L}|\))|(?<=\d[:/])\d+/gu;
      for (const node of textNodes(document.body)) {
        if (!instruction.includes(tidy(node.data))) node.data = node.data.replace(volatile, (n) => (+n % 11) + 1);
      }
      document.body.insertAdjacentHTML("afterbegin", "<div role=status>Last synced 4 minutes ago</div>");
    },
    "case and punctuation"() {
      const named = truth.labels?.[0] ?? truth;
      reword(named, (text) => (random() < 0.5 ? text.toUpperCase() : text.replace(/[:.]*$/, "…")));
    },
    "several at once"() {
      for (const name of ["twins", "order", "volatile text", "wrappers", "ids and classes"]) KEEPING[name]();
    },
  };

  const REMOVING = {
    removed: () => truth.remove(),
    "removed, twins left"() {
      KEEPING.twins();
      (rowOf(truth) ?? truth).remove();
    },
    "removed, several at once"() {
      const hasRow = rowOf(truth);
      for (const name of ["twins", "order", "wrappers", "tags"]) KEEPING[name]();
      (hasRow ? truth.closest(".card") : truth).remove();
      KEEPING["ids and classes"]();
    },
    "same ids, another action": () => !truth.matches(FIELDS) && reword(truth, () => "Close account"),
  };

  async function restore(index) {
    document.body.replaceWith(pristine.cloneNode(true));
    truth = all(CONTROLS)[index];
    await rendered();
  }

  const rendered = () => Promise.all(all("*").map((each) => each.updateComplete));

  window.drift = {
    mutations: [...Object.keys(KEEPING), ...Object.keys(REMOVING)],

    // Freezes the page, and picks the targets.
    start(seed, count) {
      state = seed;
      const own = (sheet) => !sheet.href || sheet.href.startsWith(location.origin);
      for (const sheet of [...document.styleSheets].filter(own)) aliasStyles(sheet.cssRules);
      for (const each of all("script,iframe")) each.remove();
      pristine = document.body.cloneNode(true);
      const controls = all(CONTROLS);
      const picked = shuffled(controls.filter(shows)).values().filter((each) => !hasIdenticalTwin(each)).take(count);
      return [...picked].map((each) => {
        const row = rowOf(each) && textNodes(rowOf(each)).find((node) => /\p{L}/u.test(node.data));
        const beside = row && !each.contains(row) && random() < 0.5 ? ` for "${tidy(row.data)}"` : "";
        return { index: controls.indexOf(each), instruction: `Use "${wordsFor(each).slice(0, 80)}"${beside}` };
      });
    },

    // Gives a selector for the unchanged target, so that no mark need be put on it.
    async original(index) {
      await restore(index);
      const host = `xpath=(//body//*)[${all("*").indexOf(truth) + 1}]`;
      return truth.shadowRoot ? `${host} >> input,textarea,button` : host;
    },

    // Gives "kept", "removed", or null where the case makes no sense.
    async mutate(target, name, seed) {
      await restore(target.index);
      [state, instruction] = [seed, target.instruction];
      const before = document.body.outerHTML;
      const applied = (KEEPING[name] ?? REMOVING[name])() !== false && document.body.outerHTML !== before;
      await rendered();
      meant = name in KEEPING ? [truth] : [];
      return applied && meant.every(shows) ? (meant.length ? "kept" : "removed") : null;
    },

    mean(elements) {
      meant = elements;
    },

    // What an action on these matches would do. Playwright refuses several, and waits in vain for a hidden one.
    outcome([element, ...more]) {
      if (!element || more.length || !element.checkVisibility()) return "refused";
      for (let each = element; each; each = each.parentNode ?? each.host) if (meant.includes(each)) return "right";
      return "wrong";
    },
  };
})();
