// The titled parts and the landmarks of a page.

const rankOf = (heading) => Number(heading.getAttribute("aria-level") ?? heading.localName[1]) || 2;
const headingText = (heading) =>
  clip(
    squash(
      piecesOf(heading)
        .filter((piece) => !piece.weak)
        .map((piece) => piece.text)
        .join(" "),
    ),
    120,
  );

// The heading that an earlier sibling sets for what follows: itself, or the one in a small header block.
const headingSetBy = memoized((sibling) => {
  if (!isRendered(sibling)) return null;
  if (sibling.matches(HEADINGS)) return headingText(sibling) ? sibling : null;
  if (
    sizeOf(sibling) > 25 ||
    sibling.matches(`${ITEMS},section,nav,aside,form,dialog,fieldset,[role=dialog],[role=alert]`)
  )
    return null;
  const heading = sibling.querySelector(HEADINGS);
  const isHeader =
    heading && isRendered(heading) && !sibling.querySelector("input,select,textarea") && piecesOf(sibling).length < 6;
  return isHeader && headingText(heading) ? heading : null;
});

const captionOf = memoized((box) => {
  const role = roleOf(box);
  const own = { fieldset: "legend", table: "caption", details: "summary", figure: "figcaption" }[box.localName];
  const caption = own && box.querySelector(`:scope>${own}`);
  const labelled = GROUP_ROLES.has(role) || role === "listbox" || role === "article" ? labelledName(box) : "";
  if (role !== "dialog") return labelled || (caption ? headingText(caption) : "");
  const heading = findAll(box, HEADINGS).find(isShown);
  return labelled || (heading ? headingText(heading) : "");
});

// The label of the main landmark is the page's title.
const kindOfPart = (box) => (roleOf(box) === "dialog" ? "dialog" : roleOf(box) === "main" ? "page" : "section");

// The titled parts of the page that hold an element, nearest first, as {kind, text, box}.
function sectionsOf(element, root) {
  const sections = [];
  const add = (kind, text, box) => {
    const same = sections.find((section) => section.text === text);
    if (same && kind === "dialog") same.kind = kind;
    else if (!same && (text || kind === "dialog")) sections.push({ kind, text: clip(text, 120), box });
  };
  let rank = element.matches(HEADINGS) ? rankOf(element) : 7;
  for (let branch = element, box; branch !== root && (box = parentOf(branch)); branch = box) {
    let sibling = branch.matches("tr,li") ? null : branch.previousElementSibling;
    for (let steps = 0; sibling && steps < 100; steps++, sibling = sibling.previousElementSibling) {
      const heading = headingSetBy(sibling);
      if (!heading || rankOf(heading) >= rank) continue;
      if (heading !== sibling && looksTheSame(sibling, branch) && branch.querySelector(heading.localName)) continue;
      rank = rankOf(heading);
      add(rank === 1 ? "page" : "section", headingText(heading), box);
    }
    if (!branch.matches("summary,legend,caption,figcaption")) add(kindOfPart(box), captionOf(box), box);
    if (roleOf(box) === "dialog") break;
  }
  return sections;
}

const AREAS = setOf("navigation banner contentinfo complementary search");
const areaOf = (element) => {
  const area = closest(parentOf(element), (each) => AREAS.has(roleOf(each)));
  return area ? roleOf(area) : "";
};

function pageHeading() {
  const heading =
    [...document.querySelectorAll("main h1"), ...document.querySelectorAll("h1")].find(isShown) ??
    [...document.querySelectorAll("h2")].find(isShown);
  return heading ? headingText(heading) : "";
}

// What tells one screen from another at the same address.
QUESTIONS.screen = () => {
  const headings = [...document.querySelectorAll("h1,h2,h3,legend")].slice(0, 50);
  return headings
    .filter((each) => isShown(each) && !each.closest(`${ITEMS},nav,aside,footer`))
    .slice(0, 2)
    .map(headingText)
    .join(" / ");
};
