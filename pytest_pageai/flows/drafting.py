"""From a planner's call to a step: its targets, its arguments as templates, and whether it is optional."""

from typing import Any
from urllib.parse import urlsplit

from ..browser.element import reference_number
from ..errors import CheckFailed, ElementNotFound, ToolError
from ..recordings.format import Step, Target
from ..text.templates import map_strings, names_in
from ..text.urls import origin_of
from ..text.wording import Wording
from ..tools.base import Tool
from .context import FlowContext

_WORDS = ("name", "key", "direction", "button", "modifiers", "type", "state", "attribute", "flowId", "data")
_MEASURES = ("x", "y", "dx", "dy", "seconds", "fromLine")


def target_of_check(context: FlowContext, selector: object, params: dict[str, Any]) -> Target:
    absent = str(params.get("state")).lower() == "hidden" or str(params.get("count")) == "0"
    counts = "count" in params
    found = context.selection(selector).every() if absent or counts else []
    is_reference = reference_number(selector) is not None
    if found and counts:
        target = context.identify(context.resolve(found[0]), reading=True, every=True)[0]
        if target.position and (is_reference or len(context.finder.every(target)) == len(found)):
            return target
    if (absent or counts) and isinstance(selector, str) and not is_reference:
        return Target(role="", selector=context.restorer.argument(context.scope.template(selector)))
    if absent and not found:
        raise ToolError("That element does not show, so it cannot be named. Check that its text is absent.")
    try:
        element = context.resolve(selector)
    except ElementNotFound as error:
        raise CheckFailed(error.message) from None
    reads_text = bool({"text", "order", "value"} & set(params))
    if element.state["tag"] in ("html", "body") and not reads_text:
        raise ToolError("That check holds on any page.")
    return context.identify(element, reading=reads_text or element.state["role"] == "text")[0]


def restore_placeholders(context: FlowContext, tool: Tool, step: Step, facts: dict[str, Any]) -> None:
    """`facts` are those of the element that the step acts on, if there is one."""
    params, restorer, built_in = step.params, context.restorer, tool.origin == "built in"
    if tool.ours and tool.name == "inputText":
        _refuse_a_values_name(context, str(params["text"]))
    if facts and facts["state"]["password"] and isinstance(params.get("text"), str):
        params["text"] = context.secrecy.password_template(params["text"])

    def restored(name: str, value: Any) -> Any:
        checks_url = name == "expected" and str(params.get("type")).lower() == "url"
        is_url = built_in and (name in ("url", "tabUrl") or checks_url)
        field = facts.get("name") or name
        value = _relative_to_home(context, str(value)) if is_url else restorer.records(value)
        value = map_strings(
            value, lambda text: restorer.argument(text, field, in_url=is_url, in_check=tool.kind == "check")
        )
        return value if built_in and name in _MEASURES else restorer.numbers(value, field)

    params |= {name: restored(name, value) for name, value in params.items() if not (built_in and name in _WORDS)}


def _refuse_a_values_name(context: FlowContext, template: str) -> None:
    """A model that types `name`, `%name%` or `{{name}}` meant `{name}`, and the form would take it all the same."""
    name, scope = template.strip("{}%$<>[] "), context.scope
    if name not in names_in(context.wording.template) or template == f"{{{name}}}":
        return
    is_spelled_out = template != name and template in context.wording.template
    if template not in (str(scope.value(name)), *context.wording.quoted) and not is_spelled_out:
        raise ToolError(f"{template!r} is not the value. To type the value, write {{{name}}}.")


def _relative_to_home(context: FlowContext, url: str) -> str:
    homes = context.app.homes
    if not homes or origin_of(url) != origin_of(homes[0]):
        return url
    return "/" + url.partition(urlsplit(url).netloc)[2].lstrip("/")


def is_optional(wording: Wording, facts: dict[str, Any], *, asked: bool, text_before_last_click: str | None) -> bool:
    """Only what depends on chance: a planner cannot make a click that the instruction demands optional."""
    notice = facts["notice"]  # the text of the banner or dialog that the element is in
    about_cookies = notice is not None and any(word in notice.lower() for word in ("cookie", "consent"))
    if wording.is_conditional:
        return asked or about_cookies
    if about_cookies:
        return asked or not (wording.mentions(facts["name"]) or "cookie" in wording.text.lower())
    if not asked or notice is None or wording.mentions(facts["name"]):
        return False
    # A confirmation that the last click opened does not come by chance.
    return text_before_last_click is None or notice[:30] in " ".join(text_before_last_click.split())
