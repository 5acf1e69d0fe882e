"""A flow's steps as code, one after the other."""

from collections.abc import Iterable, Sequence

from ..errors import PageAIError
from ..recordings.format import Flow, Step
from ..tools.base import fold_name
from ..tools.catalog import built_in
from .actions import ACTIONS, Action, Translate
from .checks import CHECKS
from .data import DataReader
from .effects import Tabs, awaited
from .locators import Locators
from .quoting import NoPlainEqual
from .values import Values
from .writer import Writer

_DIALOG = "handleBrowserDialog"
_USUAL_TIMEOUT = 10_000
_LONG = 85  # characters
_TRANSLATIONS = ACTIONS | CHECKS
# What the format may come to say beyond these must not be dropped unseen.
_UNDERSTOOD = frozenset(
    "do tool params targets leaves optional untilNext dialog effects saves transient whole loaded findings"  # noqa: SIM905
    " analysed answer checks reader requests navigation status tab closesTab download changesPage late filters"
    " loads rewords".split()
)


def why_not(tool_name: str) -> NoPlainEqual:
    tool = built_in().get(fold_name(tool_name))
    if tool_name == "analyzePageText":
        return NoPlainEqual("it rests on a model's analysis")
    kind = "one of your tools" if tool is None else "an audit" if tool.kind == "audit" else "a tool with no plain equal"
    return NoPlainEqual(f"it uses {tool_name}, {kind}")


def translation_of(tool_name: str, params: Iterable[str]) -> Translate:
    if tool_name not in _TRANSLATIONS:
        raise why_not(tool_name)
    translate, understood = _TRANSLATIONS[tool_name]
    if unknown := set(params) - set(understood.split()):
        raise NoPlainEqual(f"{tool_name} has no plain equal with {min(unknown)}")
    return translate


class FlowWriter:
    def __init__(self, out: Writer, values: Values, schema: str | None) -> None:
        self.result: str | None = None  # the expression for what it locates or reads
        self._out, self._values, self._schema = out, values, schema
        self._locators = Locators(out, values)
        self._tabs = Tabs()
        self._armed: list[tuple[str, str]] = []  # each optional step's tab and locator
        self._timeout = out.timeout

    def write(self, flow: Flow) -> None:
        out = self._out
        self._tabs.routes[out.page] = flow.route
        self._steps(flow.steps)
        if self._armed and flow.steps[-1].optional:
            out.add(f"{out.page}.wait_for_timeout(700)  # for what may still turn up")
        if flow.evidence:
            text = out.call("visible_text", out.page, *self._values.arguments(flow.evidence.text))
            out.expect(text, "to_be_visible")
        for page, locator in self._armed:
            out.add(f"{page}.remove_locator_handler({locator})")
            if flow.steps[-1].optional:
                with out.block(f"if {locator}.is_visible():"):
                    out.act(locator, "click")

    def _steps(self, steps: Sequence[Step]) -> None:
        groups: list[list[Step]] = []
        for step in map(_spelled, steps):
            if step.tool != _DIALOG:
                groups.append([step])
            elif step.dialog is None or not any(map(_acts, groups[-1:])):
                raise NoPlainEqual("it answers a dialog that none of its own actions opens directly")
            else:
                groups[-1].append(step)
        for group, following in zip(groups, [*groups[1:], None], strict=False):
            # A wait gives the effects before it, and the step after it, that much more time.
            if following and following[0].tool == "wait" and _acts(group):
                self._allow_for(following[0])
            self._step(group)
            self._out.timeout = self._timeout
            if group[0].until_next:
                self._allow_for(group[0])

    def _allow_for(self, wait: Step) -> None:
        seconds = wait.params["seconds"]
        if isinstance(seconds, str) or self._timeout:
            self._out.timeout = f"{self._timeout or _USUAL_TIMEOUT} + {self._values.number(seconds)} * 1000"
        else:
            self._out.timeout = str(_USUAL_TIMEOUT + round(seconds * 1000))

    def _step(self, group: Sequence[Step]) -> None:
        out, step = self._out, group[0]
        if step.until_next or (step.tool == "analyzePageText" and step.answer is None):
            return
        if step.tool == "assert" and step.checks:
            self._steps(step.checks)
        elif step.tool == "changeWebBrowserTab":
            self._switch(step)
        elif step.tool == "readData" and step.reader and self._schema:
            self.result = DataReader(out, self._values, self._locators).read(step.reader, self._schema)
        elif step.optional and step.targets:
            self._arm(group)
        else:
            translate = translation_of(step.tool, step.params)
            elements = {name: self._locator(step, name) for name in step.targets}
            document = next(map(self._locators.document, step.targets.values()), out.scope)
            with awaited(out, self._values, self._tabs, group, document):
                value = translate(Action(out, self._values, step, elements))
            self.result = value if step.tool == "pickElement" else self.result

    def _locator(self, step: Step, name: str) -> str:
        """A long one gets a line of its own."""
        found = self._locators.of(step.targets[name])
        if len(found) <= _LONG or step.tool == "pickElement":
            return found
        return self._out.scratch("element" if name == "selector" else name, found)

    def _switch(self, step: Step) -> None:
        out, route = self._out, str(step.params["tabUrl"])
        known = [tab for tab, at in self._tabs.routes.items() if at.removeprefix("(another site)") == route]
        others = [tab for tab in known if tab != out.page]
        if step.optional and not others:
            return  # it was the current tab already
        tab = others[-1] if others else out.bind("tab", out.call("tab_at", out.page, self._values.route(route)))
        self._tabs.routes[tab] = self._tabs.routes.get(tab, route)
        out.add(f"{tab}.bring_to_front()")
        out.page = tab

    def _arm(self, group: Sequence[Step]) -> None:
        out, step = self._out, group[0]
        target = step.targets["selector"]
        if step.tool != "click" or step.params or step.leaves or len(group) > 1 or target.twin:
            raise NoPlainEqual("it has an optional step that is more than a click")
        if step.effects.outward:
            out.note("it does not check the effect of an optional step")
        locator = out.bind("optional " + (target.name or target.role)[:20], self._locators.of(target))
        out.add(f"{out.page}.add_locator_handler({locator}, lambda shown: shown.click(), times=1)")
        self._armed.append((out.page, locator))


def _acts(group: Sequence[Step]) -> bool:
    tool = built_in().get(fold_name(group[0].tool))
    return tool is not None and tool.kind == "action"


def _spelled(step: Step) -> Step:
    """Under the tool's own names, and with all that it needs."""
    if unknown := {*step.as_json(), *step.effects.as_json()} - _UNDERSTOOD:
        raise NoPlainEqual(f"its recording has {min(unknown)!r}, which has no plain equal")
    tool = built_in().get(fold_name(step.tool))
    if tool is None:
        return step
    try:
        params, targets = tool.spell(step.params), tool.spell(step.targets)
    except PageAIError as error:
        raise NoPlainEqual(f"its recording is faulty: {error.message.rstrip('.')}") from None
    for name, parameter in tool.parameters.items():
        given = targets if name in tool.element_parameters else params
        if parameter.default is parameter.empty and name not in given:
            raise NoPlainEqual(f"its recording is faulty: {tool.name} needs {name}")
    return step.model_copy(update={"tool": tool.name, "params": params, "targets": targets})
