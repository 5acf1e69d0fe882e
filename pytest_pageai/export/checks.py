"""The plain equal of each check."""

from ..browser.query import FIELDS
from ..text.templates import map_literals, names_in
from .actions import Action, Translate
from .quoting import NoPlainEqual, css_name, string

_ASSERTIONS = {
    "visible": "to_be_visible",
    "enabled": "to_be_enabled",
    "disabled": "to_be_disabled",
    "focused": "to_be_focused",
    "editable": "to_be_editable",
    "checked": "to_be_checked",
    "unchecked": "not_to_be_checked",
}
_STATES_IN_CSS = {
    "expanded": "[aria-expanded=true], details[open], details[open] > summary",
    "collapsed": "[aria-expanded=false], details:not([open]), details:not([open]) > summary",
    "selected": "option:checked, [aria-selected=true], [aria-current]:not([aria-current=false])",
    "invalid": ":invalid, [aria-invalid=true]",
}
_PRESSED = {"checked": '"true"', "unchecked": '"false"'}


def _text(action: Action, scope: str, template: object) -> str:
    return action.out.call("visible_text", scope, *action.values.arguments(template))


def _has_loaded(action: Action) -> None:
    """Anything is absent from a page that has not loaded."""
    out, values, signs = action.out, action.values, action.step.loaded
    if signs is None:
        out.add(f"{out.page}.wait_for_load_state()")
        out.note("before it checks that something is absent, it waits for the page to load, but not to come to rest")
        return

    def usable(template: str) -> bool:
        return bool(template) and all(map(values.knows, names_in(template)))

    out.expect(out.page, "to_have_url", out.call("url_like", values.route(signs.route)))
    if usable(signs.heading):
        out.expect(_text(action, out.page, signs.heading), "to_be_visible")
    samples = [each for each in signs.samples if usable(each) and not each.endswith("…")]
    if signs.row:
        path, _, name = signs.row.rpartition(".")
        css = " > ".join(map(css_name, path.split(">"))) + (f".{css_name(name)}" if name else "")
        out.expect(f"{out.scope}.locator({string(css)}).first", "to_be_visible")
    elif samples:
        out.expect(_text(action, out.scope, samples[-1]), "to_be_visible")
    elif signs.samples:
        out.note("before it checks that something is absent, it does not wait for the page's content")


def _page_text(action: Action) -> None:
    should_exist = action.step.params.get("shouldExist", True)
    if not isinstance(should_exist, bool):
        raise NoPlainEqual("its shouldExist is not plainly True or False")
    if not should_exist:
        _has_loaded(action)
    found = _text(action, action.out.scope, action.step.params["text"])
    action.out.expect(found, "to_be_visible" if should_exist else "to_be_hidden")


def _page(action: Action) -> None:
    out, kind, expected = action.out, action.word("type").lower(), str(action.step.params["expected"])
    if kind == "url":
        anything = map_literals(expected, lambda text: text.replace("*", "**"))
        out.expect(out.page, "to_have_url", out.call("url_like", action.values.text(anything)))
    elif kind == "title":
        out.expect(out.page, "to_have_title", out.call("phrase", *action.values.arguments(expected)))
    elif kind == "content":
        out.expect(_text(action, out.scope, expected), "to_be_visible")
    else:
        raise NoPlainEqual(f"{kind!r} is no type of assertPage")


def _element(action: Action) -> None:
    out, params, state = action.out, action.step.params, action.word("state").lower()
    asked = [name for name in ("count", "text", "value", "attribute", "state", "order") if action.has(name)]
    if not asked:
        raise NoPlainEqual("it does not say what to check")
    shown = action.element if action.element.endswith(".visible") else f"{action.element}.visible"
    if state == "hidden" or str(params.get("count")) == "0":
        _has_loaded(action)
        out.expect(shown, "to_have_count", "0")
    elif asked == ["count"]:
        out.expect(shown, "to_have_count", action.values.number(params["count"], "int"))
    elif "count" in asked:
        elements, each = out.scratch("elements", shown), out.variable("each")
        out.expect(elements, "to_have_count", action.values.number(params["count"], "int"))
        with out.block(f"for {each} in {elements}.all():"):
            _one_element(action, each, asked)
    else:
        _one_element(action, action.element, asked)


def _one_element(action: Action, element: str, asked: list[str]) -> None:
    out, params, state = action.out, action.step.params, action.word("state").lower()
    if not action.role and not action.has("attribute") and {"text", "value"} & set(asked):
        raise NoPlainEqual("only the page can tell whether that element holds text or a value")
    target = action.step.targets.get("selector")
    tag = target.tag if target and target.role in FIELDS else ""
    many = len(asked) > 1 or (action.has("text") and not tag and not action.step.whole) or state in _STATES_IN_CSS
    element = out.scratch("element", element) if many and not element.isidentifier() else element
    if action.has("text"):
        _element_text(action, element, tag)
    if action.has("attribute"):
        value = action.text("value") if action.has("value") else out.use("ANYTHING")
        out.expect(element, "to_have_attribute", action.text("attribute"), value)
    elif action.has("value"):
        _element_value(action, element, tag)
    if state:
        _element_state(action, element, state)
    if action.has("order"):
        texts = params["order"]
        listed = map(action.values.text, texts) if isinstance(texts, list) else [f"*{action.values.raw(texts)}"]
        out.expect(element, "to_contain_text", out.call("in_order", *listed), "use_inner_text=True")


def _element_text(action: Action, element: str, tag: str) -> None:
    out, parts = action.out, action.values.arguments(action.step.params["text"])
    pattern = "only" if action.step.whole else "phrase"
    if tag in ("input", "textarea"):
        out.expect(element, "to_have_value", out.call(pattern, *parts))
    elif tag == "select":
        out.expect(f'{element}.locator("option:checked")', "to_contain_text", f"[{out.call(pattern, *parts)}]")
    elif action.step.whole:
        # A style may change the case of the text that shows.
        out.expect(element, "to_have_text", out.call(pattern, *parts), "use_inner_text=True", "ignore_case=True")
    else:
        # The first line fails where several elements match. `to_contain_text` would count hidden text.
        out.expect(element, "to_be_visible")
        out.expect(out.call("visible_text", element, *parts), "to_be_visible")


def _element_value(action: Action, element: str, tag: str) -> None:
    out, value = action.out, action.text("value")
    if tag in ("input", "textarea"):
        out.expect(element, "to_have_value", value)
    elif tag == "select":
        out.expect(out.call("chosen_option", element, value), "to_have_count", "1")
    elif action.role in ("slider", "spinbutton"):
        out.expect(element, "to_have_attribute", '"aria-valuenow"', value)
    else:
        out.expect(element, "to_have_text", value, "use_inner_text=True")


def _element_state(action: Action, element: str, state: str) -> None:
    out = action.out
    if state in _PRESSED and action.role == "button":
        out.expect(element, "to_have_attribute", '"aria-pressed"', _PRESSED[state])
    elif state in _ASSERTIONS:
        out.expect(element, _ASSERTIONS[state])
    elif state in _STATES_IN_CSS:
        out.expect(element, "to_have_count", "1")
        out.expect(f"{element}.and_({out.page}.locator({string(_STATES_IN_CSS[state])}))", "to_have_count", "1")
    else:
        raise NoPlainEqual(f"{state!r} is no state")


CHECKS: dict[str, tuple[Translate, str]] = {
    "assertPage": (_page, "type expected"),
    "assertPageText": (_page_text, "text shouldExist"),
    "assertElement": (_element, "count text value attribute state order"),
}
