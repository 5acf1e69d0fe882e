"""The plain equal of each tool that acts or reads. Each writes its lines, and gives its value's expression."""

from collections.abc import Callable
from dataclasses import dataclass

from ..browser.query import FIELDS
from ..recordings.format import Step
from ..tools.fields import chord_of
from .quoting import NoPlainEqual, comment, string
from .values import Values
from .writer import Writer


@dataclass
class Action:
    """A step on its way into code."""

    out: Writer
    values: Values
    step: Step
    elements: dict[str, str]  # a locator for each parameter that is one

    @property
    def element(self) -> str:
        return self.elements["selector"]

    @property
    def role(self) -> str | None:
        """None for `page.run`, whose element nobody has seen."""
        target = self.step.targets.get("selector")
        return target.role if target else None

    def has(self, name: str) -> bool:
        return self.step.params.get(name) is not None

    def text(self, name: str) -> str:
        return self.values.text(self.step.params[name])

    def word(self, name: str, default: str = "") -> str:
        return self.values.word(self.step.params[name], name) if self.has(name) else default

    def number(self, name: str) -> str:
        return self.values.number(self.step.params.get(name) or 0)

    def one_or_many(self, name: str) -> str:
        given = self.step.params[name]
        return self.values.raw(given[0] if isinstance(given, list) and len(given) == 1 else given)


Translate = Callable[[Action], str | None]


def _click(action: Action) -> None:
    step, options = action.step, []
    if action.word("button", "left").lower() != "left":
        options.append(f"button={string(action.word('button').lower())}")
    if modifiers := step.params.get("modifiers"):
        names = [
            action.values.word(each, "modifier") for each in ([modifiers] if type(modifiers) is str else modifiers)
        ]
        options.append(f"modifiers=[{', '.join(map(string, names))}]")
    if action.has("x"):
        options.append(f'position={{"x": {action.number("x")}, "y": {action.number("y")}}}')
    if step.leaves and not options:
        action.out.act(action.element, "check" if step.leaves == "ticked" else "uncheck")
        return
    action.out.act(action.element, "click", *options)
    if step.leaves:
        action.out.expect(action.element, "to_be_checked" if step.leaves == "ticked" else "not_to_be_checked")


def _type(action: Action, text: str) -> None:
    effects, target = action.step.effects, action.step.targets.get("selector")
    if target and target.role == "slider" and target.tag != "input":
        raise NoPlainEqual("it sets a slider that the page draws itself")
    # Suggestions and filters often listen for keys, which `fill` does not press.
    if action.role == "combobox" or effects.filters or effects.late or effects.loads:
        field = action.out.scratch("field", action.element)
        action.out.act(field, "clear")
        action.out.act(field, "press_sequentially", text)
    else:
        action.out.act(action.element, "fill", text)


def _type_random_address(action: Action) -> str:
    address = action.out.call("random_email", action.text("baseEmail"))
    address = action.values.save(action.step.saves or action.word("name", "email"), address)
    _type(action, address)
    return address


def _choose(action: Action) -> None:
    given = action.step.params["optionValues"]
    if not action.step.targets and isinstance(given, str):
        action.out.act(action.element, "select_option", action.values.raw(given))
        return
    options = [action.values.text(each) for each in (given if isinstance(given, list) else [given])]
    chosen = options[0] if len(options) == 1 else f"[{', '.join(options)}]"
    # Where the recording spells an option out, it has the label. A value may be either.
    by_label = action.step.targets and all(each[0] in "\"'" for each in options)
    action.out.act(action.element, "select_option", f"label={chosen}" if by_label else chosen)


def _press(action: Action) -> None:
    parts = action.values.parts(action.step.params["key"])
    key = string(chord_of(parts[0])) if len(parts) == 1 and isinstance(parts[0], str) else action.text("key")
    if action.elements:
        action.out.act(action.element, "press", key)
    else:
        action.out.add(f"{action.out.page}.keyboard.press({key})")
    if (times := action.step.params.get("times", 1)) != 1:
        more = times - 1 if isinstance(times, int) else f"{action.values.number(times, 'int')} - 1"
        with action.out.block(f"for {action.out.variable('press')} in range({more}):"):
            action.out.add(f"{action.out.page}.keyboard.press({key})")


def _scroll(action: Action) -> None:
    ways = {"UP": "0, -600", "DOWN": "0, 600", "LEFT": "-600, 0", "RIGHT": "600, 0"}
    if action.word("direction").upper() not in ways:
        raise NoPlainEqual(f"{action.word('direction')!r} is no direction")
    if action.elements:
        action.out.act(action.element, "hover")
    action.out.add(f"{action.out.page}.mouse.wheel({ways[action.word('direction').upper()]})")


def _drag(action: Action) -> None:
    out, page = action.out, action.out.page
    if not (action.step.params.get("dx") or action.step.params.get("dy")):
        out.act(action.element, "drag_to", action.elements["target"], "steps=8")
        return
    out.act(action.element, "hover")
    box = out.scratch("box", f"{action.elements.get('target', action.element)}.bounding_box()")
    x = f'{box}["x"] + {box}["width"] / 2 + {action.number("dx")}'
    y = f'{box}["y"] + {box}["height"] / 2 + {action.number("dy")}'
    for move in ("down()", f"move({x}, {y}, steps=8)", "up()"):
        out.add(f"{page}.mouse.{move}")


def _upload(action: Action) -> None:
    out, files = action.out, action.one_or_many("files")
    if action.role in ("file", None):
        out.act(action.element, "set_input_files", files)
        return
    chooser = out.variable("chooser")
    with out.inside([f"{out.page}.expect_file_chooser() as {chooser}"]):
        out.act(action.element, "click")
    out.add(f"{chooser}.value.set_files({files})")


def _open(action: Action) -> str:
    out, url = action.out, action.values.url(action.step.params["url"])
    if not url.lstrip("f").startswith(('"http://', '"https://')):
        url = out.call("urljoin", f"{out.page}.url", url)
    out.add(f"{out.page}.goto({url})")
    return f"{out.page}.url"


def _through_history(action: Action) -> str:
    methods = {"BACK": "go_back", "FORWARD": "go_forward", "": "reload"}
    if action.word("direction").upper() not in methods:
        raise NoPlainEqual(f"{action.word('direction')!r} is no direction")
    if action.has("direction") and action.step.effects.navigation is None:
        action.out.note("it does not check that there is a page to go back or forward to")
    action.out.add(f"{action.out.page}.{methods[action.word('direction').upper()]}()")
    return f"{action.out.page}.url"


def _wait(action: Action) -> None:
    seconds = action.step.params["seconds"]
    span = f"{action.number('seconds')} * 1000" if isinstance(seconds, str) else str(round(seconds * 1000))
    action.out.add(f"{action.out.page}.wait_for_timeout({span})")


def _remember(action: Action) -> str:
    out = action.out
    element = out.scratch("element", action.element)
    if action.role is None:
        out.expect(element, "to_be_visible")
    elif action.role in FIELDS and action.step.targets["selector"].tag in ("input", "textarea"):
        out.expect(element, "not_to_be_empty")
    else:
        out.expect(element, "to_contain_text", out.use("re") + r'.compile(r"\S")')
    text = action.values.save(action.step.saves or action.word("name"), out.call("value_of", element))
    if action.role is None:
        out.add(f"assert {text}")
    return text


def _get_text(action: Action) -> str:
    if not action.elements:
        raise NoPlainEqual("getText has a plain equal only for one element")
    element = action.out.scratch("element", action.element)
    action.out.expect(element, "to_be_visible")
    text = action.out.call("value_of", element)
    return action.values.save(action.step.saves, text) if action.step.saves else action.out.bind("text", text)


# Each with the parameters that it understands. A call with any other stays as it is.
ACTIONS: dict[str, tuple[Translate, str]] = {
    "click": (_click, "button modifiers x y"),
    "doubleClick": (lambda action: action.out.act(action.element, "dblclick"), ""),
    "hoverOverElement": (lambda action: action.out.act(action.element, "hover"), ""),
    "inputText": (lambda action: _type(action, action.text("text")), "text"),
    "inputRandomizedEmailAddress": (_type_random_address, "baseEmail name"),
    "chooseSelectOption": (_choose, "optionValues"),
    "pressKey": (_press, "key times"),
    "scrollPage": (_scroll, "direction"),
    "dragAndDrop": (_drag, "dx dy"),
    "uploadFile": (_upload, "files"),
    "goToWebpage": (_open, "url"),
    "goForwardOrBack": (_through_history, "direction"),
    "reloadPage": (_through_history, "direction"),
    "wait": (_wait, "seconds"),
    "rememberPageText": (_remember, "name"),
    "getText": (_get_text, ""),
    "makeComment": (lambda action: action.out.add(comment(str(action.step.params["comment"]))), "comment"),
    "pickElement": (lambda action: action.element, ""),
}
