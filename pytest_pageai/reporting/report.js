"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Theme: the system's, until the button is pressed.
const theme = document.getElementById("theme");
const system = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (document.documentElement.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark";
const showTheme = () => theme.setAttribute("aria-pressed", isDark());
theme.addEventListener("click", () => {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  showTheme();
});
system.addEventListener("change", showTheme);
showTheme();

// Filter: every word must stand in the test's name, steps or errors.
const tests = all(".test");
const search = document.getElementById("search");
const texts = new Map();

function textOf(test) {
  if (!texts.has(test)) texts.set(test, all(".found", test).map((each) => each.textContent).join("\n").toLowerCase());
  return texts.get(test);
}

function applyFilter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const mark = document.querySelector("[name=mark]:checked").value;
  for (const test of tests) {
    const marked = mark === "all" || test.dataset.marks.split(" ").includes(mark);
    test.hidden = !(marked && words.every((word) => textOf(test).includes(word)));
  }
  for (const section of all("section")) section.hidden = !section.querySelector(".test:not([hidden])");
  const shown = tests.filter((test) => !test.hidden).length;
  const count = `${shown.toLocaleString("en")} of ${tests.length.toLocaleString("en")} shown`;
  document.getElementById("shown").textContent = shown === tests.length ? "" : count;
}
document.querySelector(".filter").addEventListener("input", applyFilter);
addEventListener("pageshow", applyFilter); // a browser restores the fields on reload

// Screenshots are decoded only when their test is opened.
let images;

function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

/** The part of a screenshot around its target, so that a thumbnail can be read. */
function closeUp([x, y, width, height], picture) {
  const wide = Math.min(picture.width, Math.max(440, width + 60, (height + 40) * 2.5));
  const high = Math.min(picture.height, wide / 2.5);
  const within = (middle, size, most) => Math.max(0, Math.min(middle - size / 2, most - size));
  return [within(x + width / 2, wide, picture.width), within(y + height / 2, high, picture.height), wide, high];
}

async function drawing(shot, whole) {
  images ??= JSON.parse(document.getElementById("images").textContent);
  const picture = new Image();
  picture.src = images[shot.dataset.image];
  await new Promise((loaded) => picture.addEventListener("load", loaded));
  const { width, height } = picture;
  const box = shot.dataset.box?.split(" ").map(Number);
  const view = box && !whole ? closeUp(box, picture) : [0, 0, width, height];
  const parts = [svg("image", { href: picture.src, width, height })];
  if (box) parts.push(svg("rect", { x: box[0] - 4, y: box[1] - 4, width: box[2] + 8, height: box[3] + 8, rx: 5 }));
  const size = whole ? { width, height } : { preserveAspectRatio: "xMidYMin slice" };
  return svg("svg", { viewBox: view.join(" "), "aria-hidden": true, ...size }, ...parts);
}

function drawShots(test) {
  for (const shot of all(".shot:empty", test)) drawing(shot, false).then((drawn) => shot.replaceChildren(drawn));
}
all(".test[open]").forEach(drawShots);
document.addEventListener("toggle", ({ target }) => target.open && drawShots(target), true);

const viewer = document.querySelector("dialog");
viewer.addEventListener("click", () => viewer.close());
document.addEventListener("click", async ({ target }) => {
  const shot = target.closest(".shot");
  if (!shot) return;
  viewer.firstElementChild.replaceChildren(await drawing(shot, true));
  viewer.setAttribute("aria-label", shot.getAttribute("aria-label"));
  viewer.showModal();
});
