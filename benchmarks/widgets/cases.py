"""Small pages around real widgets. Each defines `state()`, which asks the widget itself what it holds."""

import json
from typing import NamedTuple

CODE = 'function greet(name) {\n  if (name) {\n    return ["Hi", name];\n  }\n}'


class Case(NamedTuple):
    instruction: str
    expected: object
    files: str  # in node_modules, with spaces between
    html: str
    script: str


JQUERY = "jquery/dist/jquery.js"
COUNTRIES = "".join(f"<option>{name}" for name in ("France", "Niger", "Nigeria", "Norway", "Peru"))
EDITOR = "<h2>Script</h2><div id=box style='width:600px;height:200px'></div>"
OLD_CODE = json.dumps("let old = 1;\nlet older = 2;")
_CODEMIRROR = "autocomplete commands lang-javascript language lint search state streamparser view"
_MODULES = {
    **{name: f"/{name}/dist/index.js" for name in ("codemirror", "@lezer/common", "@lezer/highlight", "@lezer/lr")},
    **{f"@codemirror/{name}": f"/@codemirror/{name}/dist/index.js" for name in _CODEMIRROR.split()},
    "@lezer/javascript": "/@lezer/javascript/dist/index.js",
    "@marijn/find-cluster-break": "/@marijn/find-cluster-break/src/index.js",
    "crelt": "/crelt/index.js",
    "style-mod": "/style-mod/src/style-mod.js",
    "w3c-keyname": "/w3c-keyname/index.js",
}


def monaco(name, options):
    return Case(
        f"Replace the script in {name} with {{code}}",
        CODE,
        "monaco-editor/min/vs/loader.js",
        EDITOR,
        f"""require.config({{ paths: {{ vs: "/monaco-editor/min/vs" }} }});
        await new Promise((done) => require(["vs/editor/editor.main"], done));
        const editor = monaco.editor.create(box, {{ value: {OLD_CODE}, language: "javascript", {options} }});
        state = () => editor.getValue()""",
    )


CASES = {
    "monaco": monaco("Monaco", ""),
    "monaco-textarea": monaco("the older Monaco", "editContext: false"),
    "codemirror5": Case(
        "Replace the script in CodeMirror 5 with {code}",
        CODE,
        "codemirror5/lib/codemirror.css codemirror5/lib/codemirror.js codemirror5/addon/edit/closebrackets.js"
        " codemirror5/mode/javascript/javascript.js",
        EDITOR,
        f"""const editor = CodeMirror(box, {{ value: {OLD_CODE}, lineNumbers: true, autoCloseBrackets: true }});
        state = () => editor.getValue()""",
    ),
    "codemirror6": Case(
        "Replace the script in CodeMirror 6 with {code}",
        CODE,
        "",
        f"<script type=importmap>{json.dumps({'imports': _MODULES})}</script>{EDITOR}",
        f"""const {{ EditorView, basicSetup }} = await import("codemirror");
        const {{ javascript }} = await import("@codemirror/lang-javascript");
        const editor = new EditorView({{ doc: {OLD_CODE}, extensions: [basicSetup, javascript()], parent: box }});
        state = () => editor.state.doc.toString()""",
    ),
    "ace": Case(
        "Replace the script in Ace with {code}",
        CODE,
        "ace-builds/src/ace.js ace-builds/src/mode-javascript.js",
        EDITOR,
        f"""const editor = ace.edit(box, {{ value: {OLD_CODE}, mode: "ace/mode/javascript", useWorker: false }});
        state = () => editor.getValue()""",
    ),
    "select2": Case(
        "Ship to Niger, and also bill Peru and Norway",
        ["Niger", ["Norway", "Peru"]],
        f"{JQUERY} select2/dist/js/select2.js select2/dist/css/select2.css",
        f"""<p><label for=ship>Ship to</label> <select id=ship>{COUNTRIES}</select>
        <p><label for=bill>Bill</label> <select id=bill multiple>{COUNTRIES}</select>""",
        """$("select").select2({ width: 300 }); state = () => [$(ship).val(), $(bill).val()]""",
    ),
    "tom-select": Case(
        "Add the country Norway and the new country Atlantis",
        ["Norway", "Atlantis"],
        "tom-select/dist/js/tom-select.complete.js tom-select/dist/css/tom-select.css",
        f"<label for=places>Countries</label> <select id=places multiple>{COUNTRIES}</select>",
        "const select = new TomSelect(places, { create: true }); state = () => select.getValue()",
    ),
    "flatpickr": Case(
        "Arrive on 2 June 2030",
        "2030-06-02",
        "flatpickr/dist/flatpickr.js flatpickr/dist/flatpickr.css",
        "<label>Arrival <input id=day></label>",
        """flatpickr(day, { defaultDate: "2030-03-15", monthSelectorType: "static" }); state = () => day.value""",
    ),
    "jquery-ui-datepicker": Case(
        "Arrive on 2 June 2030",
        "06/02/2030",
        f"{JQUERY} jquery-ui-dist/jquery-ui.js jquery-ui-dist/jquery-ui.css",
        "<label>Arrival <input id=day readonly></label>",
        """$(day).datepicker({ defaultDate: "04/15/2030" }); state = () => day.value""",
    ),
    "quill": Case(
        'Replace the note with "Ship it today", and make the word today bold',
        [{"insert": "Ship it "}, {"insert": "today", "attributes": {"bold": True}}, {"insert": "\n"}],
        "quill/dist/quill.js quill/dist/quill.snow.css",
        "<h2>Note</h2><div id=box><p>An old note</p><p>in two parts</p></div>",
        """const editor = new Quill(box, { theme: "snow" }); state = () => editor.getContents().ops""",
    ),
    "sortablejs": Case(
        "Move Write docs to the top of To do, and Fix login to Done",
        [["Write docs", "Plan release"], ["Fix login"]],
        "sortablejs/Sortable.js",
        """<style>ul { min-height: 60px; width: 200px; border: solid 1px } li { padding: 8px }</style>
        <h2>To do</h2><ul id=todo><li>Plan release<li>Fix login<li>Write docs</ul><h2>Done</h2><ul id=done></ul>""",
        """for (const list of [todo, done]) new Sortable(list, { group: "cards", animation: 150 });
        state = () => [todo, done].map((list) => [...list.children].map((card) => card.textContent))""",
    ),
    "shoelace": Case(
        "Set the name to Ada, the plan to Pro, the size to Large and the rating to 4, and turn on News",
        ["Ada", "pro", "l", 4, True],
        "@shoelace-style/shoelace/cdn/themes/light.css",
        """<sl-input label=Name></sl-input>
        <sl-select label=Plan><sl-option value=free>Free</sl-option><sl-option value=pro>Pro</sl-option></sl-select>
        <sl-radio-group label=Size><sl-radio value=s>Small</sl-radio><sl-radio value=l>Large</sl-radio></sl-radio-group>
        <sl-rating label=Rating></sl-rating> <sl-switch>News</sl-switch>""",
        """await import("/@shoelace-style/shoelace/cdn/shoelace.js");
        state = () => [...document.querySelectorAll("sl-input,sl-select,sl-radio-group,sl-rating,sl-switch")]
          .map((each) => each.checked ?? each.value)""",
    ),
    "nouislider": Case(
        "Set the price range to run from 30 to 60",
        [30, 60],
        "nouislider/dist/nouislider.js nouislider/dist/nouislider.css",
        "<h2>Price</h2><div id=box style='width:400px;margin:20px'></div>",
        """const slider = noUiSlider.create(box, { start: [10, 90], step: 5, range: { min: 0, max: 100 } });
        state = () => slider.get(true)""",
    ),
    "clusterize": Case(
        "Open order 640",
        640,
        "clusterize.js/clusterize.js clusterize.js/clusterize.css",
        "<div id=area class=clusterize-scroll><table><tbody id=rows class=clusterize-content></table></div>",
        """const row = (_, n) => `<tr><td>Order ${n}<td><button onclick="opened = ${n}">Open</button></tr>`;
        new Clusterize({ rows: Array.from({ length: 5000 }, row), scrollId: "area", contentId: "rows" });
        state = () => window.opened""",
    ),
    "dropzone": Case(
        "Attach {file}",
        ["cases.py"],
        "dropzone/dist/dropzone.js dropzone/dist/dropzone.css",
        "<form id=box class=dropzone action=/upload></form><script>Dropzone.autoDiscover = false</script>",
        """const zone = new Dropzone(box, { autoProcessQueue: false });
        state = () => zone.files.map((file) => file.name)""",
    ),
}
