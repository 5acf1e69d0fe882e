// What the pointer and field tools need from the page beyond Playwright's own actions.

function textNodesIn(element, found = []) {
  for (const child of shownChildren(element)) {
    if (child.nodeType === 3) found.push(child);
    else textNodesIn(child, found);
  }
  return found;
}

// Selects a text if it stands exactly once inside the element, and says how often it does.
QUESTIONS.selectText = ({ text }, element) => {
  const isField = element.matches("input,textarea");
  const nodes = isField ? [] : textNodesIn(element);
  const whole = isField ? element.value : nodes.map((node) => node.data).join("");
  const source = text
    .trim()
    .split(/\s+/)
    .map((word) => word.replace(/[^\p{L}\p{N}\P{ASCII}]/gu, "\\$&"))
    .join("\\s*");
  const all = [...whole.matchAll(new RegExp(source, "g"))];
  const isWhole = ({ 0: hit, index }) => !saysSomething((whole[index - 1] ?? "") + (whole[index + hit.length] ?? ""));
  const hits = all.length > 1 && all.some(isWhole) ? all.filter(isWhole) : all;
  if (hits.length !== 1) return hits.length;
  const [start, end] = [hits[0].index, hits[0].index + hits[0][0].length];
  const pointAt = (offset, isEnd) => {
    for (const node of nodes) {
      if (offset < node.length + isEnd) return [node, offset];
      offset -= node.length;
    }
  };
  if (isField) element.setSelectionRange(start, end);
  else getSelection().setBaseAndExtent(...pointAt(start, 0), ...pointAt(end, 1));
  return 1;
};

// A virtualised list keeps rows beyond its edges, and draws them anew once they are scrolled to.
QUESTIONS.bringIntoSight = ({ text }, root) => {
  const wanted = squash(text);
  const holder = textNodesIn(root).find((node) => squash(node.data).includes(wanted));
  if (holder) parentOf(holder).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return null;
};

QUESTIONS.sliderValue = (_, element) => element.getAttribute("aria-valuenow");
