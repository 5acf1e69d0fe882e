// What the inspection tools and the link check read.

// Links in closed menus count too: a person can reach them.
QUESTIONS.links = (_, root) =>
  [root, ...findAll(root, "a[href],area[href]")]
    .filter((each) => each.matches("a[href],area[href]"))
    .map((link) => ({
      url: URL.parse(link.getAttribute("href"), link.baseURI)?.href ?? link.getAttribute("href"),
      text: clip(
        squash(link.getAttribute("aria-label")) ||
          squash(link.textContent) ||
          nameOf(link) ||
          squash(link.querySelector("[alt]")?.alt),
        200,
      ),
      visible: link.checkVisibility({ visibilityProperty: true }),
      acts: [...link.attributes].some(
        ({ name, value }) =>
          /confirm$|^(data-)?hx-(delete|post|put|patch)$/.test(name) ||
          (/^data-.*method$/.test(name) && !/^get$/i.test(value)) ||
          (name === "onclick" && /confirm\(/.test(value)),
      ),
    }));

const MASKED = "{hidden}";

QUESTIONS.facts = (_, element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  const attributes = [...element.attributes].map(({ name, value }) => [
    name,
    name === "value" && value && isPassword(element) ? MASKED : value,
  ]);
  return {
    tag: element.localName,
    role: roleOf(element),
    name: nameOf(element),
    attributes,
    box: { x, y, width, height },
  };
};

QUESTIONS.html = (_, root) => {
  const inside = [root, ...findAll(root, "*")];
  const shadowRoots = inside.map((each) => each.shadowRoot).filter(Boolean);
  let html = root.outerHTML;
  if (shadowRoots.length) {
    const closing = `</${root.localName}>`;
    html =
      html.slice(0, html.length - root.innerHTML.length - closing.length) + root.getHTML({ shadowRoots }) + closing;
  }
  for (const field of inside.filter(
    (each) => each.localName === "input" && each.getAttribute("value") && isPassword(each),
  )) {
    const masked = field.cloneNode();
    masked.setAttribute("value", MASKED);
    html = html.replaceAll(field.outerHTML, () => masked.outerHTML);
  }
  return html;
};

QUESTIONS.outline = (_, root) => {
  const shown = (selector) => findAll(root, selector).filter(isShown);
  return {
    headings: shown("h1,h2,h3,h4,h5,h6,[role=heading]")
      .slice(0, 50)
      .map((each) => clip(visibleText(each), 200)),
    links: shown("a[href],[role=link]").length,
    buttons: shown("button,input[type=submit],input[type=button],input[type=reset],input[type=image],[role=button]")
      .length,
    fields: shown("input,select,textarea").filter((each) => FIELD_ROLES.has(roleOf(each))).length,
  };
};
