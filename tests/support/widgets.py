"""Small pages with the mechanics of common widget libraries. Each keeps what happened to it in `window.got`."""

import json

from .model_server import call

# select2: the native select is out of sight, and the list is built at the end of the body and acts on mouseup.
CUSTOM_SELECT = """<label for=country>Country</label>
<select id=country aria-hidden=true tabindex=-1 style="position:absolute;width:1px;height:1px;clip:rect(0,0,0,0)">
  <option>France<option>Niger<option>Nigeria</select>
<span id=face role=combobox aria-label=Country aria-expanded=false tabindex=0>France</span>
<script>face.onmousedown = () => {
  const list = document.body.appendChild(document.createElement("ul"));
  list.role = "listbox";
  list.innerHTML = [...country.options].map((each) => `<li role=option>${each.text}`).join("");
  list.onmouseup = ({ target }) => { got = face.textContent = target.textContent; list.remove(); };
}</script>"""

# A read-only field, and a calendar that is drawn anew for each month.
DATE_PICKER = """<label>Arrival <input id=arrival readonly></label><div id=calendar></div>
<script>const months = ["March", "April", "May", "June"];
function draw(at) {
  calendar.innerHTML = `<p><b>${months[at]}</b> <button onclick="draw(${at + 1})">Next</button></p>` +
    [1, 2, 3].map((day) => `<span style="cursor:pointer" onclick="pick(${at}, ${day})">${day}</span>`).join(" ");
}
function pick(at, day) { got = arrival.value = `${day} ${months[at]}`; calendar.innerHTML = ""; }
arrival.onclick = () => draw(0)</script>"""

# The list opens on a key, not on an input event.
AUTOCOMPLETE = """<label>City <input id=city aria-autocomplete=list></label><ul id=list role=listbox></ul>
<script>city.onkeydown = () => setTimeout(() => {
  const fits = ["Paris", "Parma", "Perth"].filter((name) => name.startsWith(city.value));
  list.innerHTML = fits.map((name) => `<li role=option>${name}`).join("");
}, 30);
list.onclick = ({ target }) => { got = city.value = target.textContent; list.innerHTML = ""; }</script>"""

RICH_TEXT = """<button onclick="document.execCommand('bold'); got = note.innerHTML">Bold</button>
<div id=note contenteditable aria-label=Note>old <i>text</i></div>"""

# The mask builds its value from keys, and undoes anything else.
MASK = """<label>Phone <input id=phone></label>
<script>let digits = "";
const show = () => { got = phone.value = digits.replace(/(\\d{3})(\\d+)/, "($1) $2"); };
phone.onkeydown = (event) => {
  event.preventDefault();
  digits = /^\\d$/.test(event.key) ? digits + event.key : event.key === "Delete" ? "" : digits;
  show();
};
phone.oninput = show</script>"""

DIGIT_BOXES = f"""<fieldset id=code><legend>Code</legend>
{"".join(f'<input maxlength=1 size=1 aria-label="Digit {n}">' for n in range(1, 5))}</fieldset>
<script>code.oninput = ({{ target }}) => {{
  if (target.value) target.nextElementSibling?.focus();
  got = [...code.elements].map((box) => box.value).join("");
}}</script>"""

TERMINAL = """<pre id=screen1>$ </pre><input id=keys aria-label=Terminal style="opacity:0">
<script>keys.onkeydown = (event) => { event.preventDefault(); got = screen1.textContent += event.key; }</script>"""

SLIDER = """<div id=volume role=slider tabindex=0 aria-label=Volume aria-valuenow=20 aria-valuemin=0 aria-valuemax=50
  style="width:100px;height:12px;background:gray"></div>
<script>volume.onkeydown = ({ key }) => {
  got = volume.ariaValueNow = Math.min(50, +volume.ariaValueNow + (key === "ArrowRight" ? 10 : -10));
}</script>"""

# The submenu opens a moment after the mouse arrives.
HOVER_MENU = """<ul role=menu><li id=export1 role=menuitem aria-haspopup=true>Export</ul>
<ul id=formats role=menu hidden><li role=menuitem onclick="got = 'pdf'">As PDF</ul>
<script>export1.onmouseenter = () => setTimeout(() => (formats.hidden = false), 300)</script>"""

# Sorted with mouse events: an item swaps once the mouse is past the middle of another.
MOUSE_SORTED = """<style>li { height: 30px; user-select: none }</style><ul id=list><li>Alpha<li>Beta<li>Gamma</ul>
<script>let held;
list.onmousedown = ({ target }) => (held = target);
list.onmousemove = ({ target, offsetY }) => {
  if (held && target !== held && target !== list) target[offsetY > 15 ? "after" : "before"](held);
};
onmouseup = () => { held = null; got = list.innerText.split("\\n"); }</script>"""

NATIVE_DRAG = """<h2>To do</h2><p id=card draggable=true>Write tests</p>
<h2>Done</h2><div id=done class=column style="height:60px;border:1px solid"></div>
<script>done.ondragover = (event) => event.preventDefault();
done.ondrop = () => { done.append(card); got = done.innerText; }</script>"""

# Only the rows in sight exist.
VIRTUAL_LIST = """<div id=box aria-label=Orders style="height:200px;overflow:auto">
<div style="height:2000px;position:relative"><ul id=rows style="position:absolute;margin:0"></ul></div></div>
<script>(box.onscroll = () => {
  const first = Math.floor(box.scrollTop / 25);
  rows.style.top = `${first * 25}px`;
  rows.innerHTML = Array.from({ length: 8 }, (_, at) => first + at)
    .map((n) => `<li style="height:25px">Order ${n} <button onclick="got = ${n}">Open</button>`).join("");
})()</script>"""

# Bootstrap: the input takes no clicks and lies under its label.
TOGGLE_BUTTON = """<input type=checkbox id=gift onchange="got = this.checked"
  style="position:absolute;clip:rect(0,0,0,0);pointer-events:none">
<label for=gift style="display:inline-block;padding:10px">Gift</label>"""

# The dialog slides in, and the page behind it has a button of the same name.
MODAL = """<button onclick="got = 'page'">Save</button> <button onclick="rename.showModal()">Rename</button>
<style>dialog[open] { animation: slide .15s } @keyframes slide { from { translate: 0 -200px } }</style>
<dialog id=rename><h2>Rename project</h2><button onclick="got = 'dialog'; rename.close()">Save</button></dialog>"""

# The icon swaps its picture under the mouse, and has no size until that has loaded.
ICONS = """<style>.like { content: url(/like.svg) } .like:hover { content: url(/like-hover.svg) }
.more { content: url(/more.svg) }</style>
<p>Post <span class=like onclick="got = 'like'"></span><span class=more onclick="got = 'more'"></span></p>"""

# Like Monaco: keys go to a hidden field, typed brackets are closed, and the lines are not in their order in the DOM.
CODE_EDITOR = """<div id=editor style="position:relative;overflow:hidden;height:90px;white-space:pre">
  <div class=gutter>1</div><div id=lines></div>
  <textarea id=keys aria-label=Script style="position:absolute;top:0;z-index:-1;width:1px;height:1px;padding:0;border:0"
  ></textarea></div>
<script>let all = false;
const show = (text) => {
  const line = (words, at) => `<div style="position:absolute;left:20px;top:${20 * at}px">${words}</div>`;
  lines.innerHTML = (got = text).split("\\n").map(line).reverse().join("");
};
const insert = (text) => { if (!keys.readOnly) show((all ? "" : got) + text); all = false; };
keys.onkeydown = ({ key, ctrlKey }) => { if (key === "Backspace") insert(""); else all ||= ctrlKey && key === "a"; };
keys.oninput = () => { insert(keys.value.replace("(", "()")); keys.value = ""; };
keys.onpaste = (event) => { event.preventDefault(); insert(event.clipboardData.getData("text/plain")); };
show("old()\\n  older()")</script>"""

# Like CodeMirror 6: it closes a bracket that is typed, and not one that is pasted.
EDITABLE_CODE = """<pre id=code contenteditable>old()</pre><script>
code.oninput = () => { if ((got = code.textContent).endsWith("(")) got = code.textContent += ")"; };
code.onpaste = (event) => { event.preventDefault(); got = code.textContent = event.clipboardData.getData("text"); }
</script>"""

CANVAS = """<canvas id=map aria-label=Map width=200 height=100 style="background:#ddd"></canvas>
<script>got = [];
map.onmousedown = map.onmouseup = (event) => got.push([event.offsetX, event.offsetY].map(Math.round))</script>"""

CONTROLS = """<label>Name <input name=who></label>
<label>Colours <select multiple><option>Red<option>Green<option>Blue</select></label>
<label><input type=checkbox> Gift</label>
<label>Attach <input type=file hidden></label>
<button type=button>Go</button>
<div aria-label=Terms class=terms style="height:40px;overflow:auto"><p style="height:300px">Small print</p></div>"""

# Reports each event to the server, which hears it from any frame.
REPORT = """const report = (text) => navigator.sendBeacon("/events", text);
const on = (type, describe) => root.addEventListener(type, (event) => report(`${type} ${describe(event)}`), true);
on("change", ({ target: { type, checked, files, value, selectedOptions } }) =>
  type === "checkbox" ? checked : selectedOptions ? [...selectedOptions].map((o) => o.text) : files?.[0].name ?? value);
on("dblclick", ({ target }) => target.textContent);
on("scroll", () => "");
root.querySelector("button").onclick = ({ shiftKey }) => shiftKey && report("shift click");
root.querySelector("button").oncontextmenu = () => report("right click");
root.querySelector("input").onkeydown = ({ key, ctrlKey }) => ctrlKey && key === "k" && report("chord");"""
IN_DOCUMENT = f"{CONTROLS}<script>const root = document; {REPORT}</script>"
IN_SHADOW = f"""<div id=host></div><script>const root = host.attachShadow({{ mode: "open" }});
root.innerHTML = {json.dumps(CONTROLS)}; {REPORT}</script>"""


def on(tool, role, name=None, *, line=None, **arguments):
    """A scripted call on the element that the view shows with this role and name."""
    return lambda seen: call(tool, selector=seen.ref(role, name, line=line), **arguments)


def batch(*calls):
    return lambda seen: [each(seen) if callable(each) else each for each in calls]
