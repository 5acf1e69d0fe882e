"""A step's recorded effects as waits around its action."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..recordings.format import Effects, Step
from .quoting import string
from .values import Values
from .writer import Writer


@dataclass
class Tabs:
    """What a flow knows of its tabs, each by its expression."""

    routes: dict[str, str] = field(default_factory=dict)
    openers: dict[str, str] = field(default_factory=dict)


def _together(steps: Sequence[Step]) -> Effects:
    """An action and the answers to its dialogs have their effects as one."""
    effects = Effects()
    for each in (step.effects for step in steps):
        lists = {"requests": effects.requests + each.requests, "loads": effects.loads + each.loads}
        effects = effects.model_copy(update=each.model_dump(exclude_defaults=True, by_alias=False) | lists)
    return effects


@contextmanager
def awaited(out: Writer, values: Values, tabs: Tabs, steps: Sequence[Step], document: str) -> Iterator[None]:
    """`steps` are an action and the answers to its dialogs. `document` is the page or frame that it acts in."""
    effects, page = _together(steps), out.page
    managers, afterwards = [], []
    if effects.loads and not effects.closes_tab:
        managers.append(out.call("wait_for_data", *out.patient(page, *map(values.route, effects.loads))))
    # A route that fits before the step proves nothing unless a navigation is seen too.
    loads_page = effects.navigation is not None and (effects.status or effects.navigation == tabs.routes.get(page))
    if effects.navigation is not None and loads_page:
        refused = ["refused=True"] if effects.status in ("4xx", "5xx") else []
        managers.append(out.call("expect_page_load", page, values.route(effects.navigation), *refused))
    if effects.closes_tab:
        if page not in tabs.openers:
            tabs.openers[page] = out.bind("opener", f"{page}.opener()")
        managers.append(f'{page}.expect_event("close")')
    if effects.tab is not None:
        opened, tab = out.variable("opened"), out.variable("tab")
        managers.append(f"{page}.context.expect_page({', '.join(out.patient())}) as {opened}")
        afterwards.append(f"{tab} = {opened}.value")
        afterwards.append(f"{tab}.wait_for_url({out.call('url_like', values.route(effects.tab))})")
        tabs.routes[tab], tabs.openers[tab] = effects.tab, page
    if effects.download is not None:
        download = out.variable("download")
        managers.append(f"{page}.expect_download({', '.join(out.patient())}) as {download}")
        if effects.download:
            name = f"{download}.value.suggested_filename.lower()"
            afterwards.append(f"assert {name}.endswith({string(effects.download)})")
    if effects.changes_page and not effects.outward:
        frames = [] if document == out.scope else [document]
        managers.append(out.call("expect_change", *out.patient(page, *frames)))
    managers += _answers(out, values, effects)
    managers += [_dialog(out, values, step) for step in reversed(steps[1:])]
    with out.inside(managers):
        yield
    for line in afterwards:
        out.add(line)
    if effects.navigation is not None:
        tabs.routes[page] = effects.navigation
        if not loads_page:
            out.expect(page, "to_have_url", out.call("url_like", values.route(effects.navigation)))
    if effects.closes_tab:
        tabs.routes.pop(page, None)
        out.page = tabs.openers[page]
    if effects.late or effects.filters:
        out.add(f"{out.page}.wait_for_timeout(700)  # the page follows after a pause")


def _answers(out: Writer, values: Values, effects: Effects) -> Iterator[str]:
    statuses: dict[tuple[str, str, str], set[str]] = {}
    for write in effects.requests:
        statuses.setdefault((write.method, write.route, write.operation), set()).add(write.status)
    for (method, route, operation), classes in statuses.items():
        named = [f"operation={string(operation)}"] if operation else []
        arguments = [out.page, string(method), values.route(route), *map(string, sorted(classes)), *named]
        yield out.call("expect_answer", *out.patient(*arguments))


def _dialog(out: Writer, values: Values, step: Step) -> str:
    assert step.dialog is not None
    text = step.params.get("text")
    answer = "None" if text is None else values.text(text)
    message = values.arguments(step.dialog.message)
    return out.call("expect_dialog", out.page, string(step.dialog.type), *message, f"answer={answer}")
