"""Which text is secret in a call, where it may go, and how it stays off the disk."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..browser.element import Element
from ..errors import ToolError
from ..recordings.format import CallKey, Step
from ..text.patterns import bounded, contains
from ..text.redaction import UNNAMED, redact
from ..text.templates import Scope, escape, map_literals, map_strings, names_in, strings_in
from ..text.urls import origin_of
from ..tools.base import Tool
from .chance import shape_of

if TYPE_CHECKING:
    from .context import FlowContext

_INVENTED = re.compile(r"invented\d+\.([aA9-]+)")


def origins_named_in(text: str) -> set[str]:
    """A bare host name stands for its HTTPS origin."""
    urls = re.findall(r"https?://[^\s\"'<>]+", text, re.IGNORECASE)
    hosts = re.findall(r"(?<![\w@./+-])(?:[a-z0-9-]+\.)+[a-z]{2,}(?![\w@])", text, re.IGNORECASE)
    return {origin_of(url.rstrip(".,;:!?)")) for url in [*urls, *(f"https://{host}" for host in hosts)]} - {""}


class Secrecy:
    def __init__(self, context: "FlowContext") -> None:
        self.hidden: list[str] = []  # passwords that the instruction spells out
        self._context = context
        self._invented: dict[str, str] = {}
        named = (context.test.base_url() or "", *context.settings.secret_origins)
        # "" stands for a page without an origin, such as a file. It counts only where the call began on one.
        self._origins = {origin_of(context.page.url), *filter(None, map(origin_of, named))}

    def learn(self, name: str, value: str) -> None:
        self._context.scope.secrets[name] = value
        redact.add(name, value, self._plain_sight(value))

    def hide_spelled_out(self, password: str) -> str:
        """Make a word of the instruction a secret, and give its placeholder."""
        if password not in self.hidden:
            self.hidden.append(password)
            self.learn(f"hidden{len(self.hidden)}", password)
        return f"{{hidden{self.hidden.index(password) + 1}}}"

    def _plain_sight(self, value: str) -> str:
        """Where a common word may stand for reasons of its own."""
        context = self._context
        if not redact.is_common(value):
            return ""
        told = context.wording.text.replace(value, "", 1) if value in self.hidden else context.wording.text
        values = [str(each) for each in context.values.values()]
        if value in values and value not in context.scope.secrets.values():
            values.remove(value)  # the password itself, passed in values=
        shown = context.unless_dialog(lambda: context.session.visible_text(context.page)) or ""
        return " ".join([told, *values, context.page.url, shown])

    def password_template(self, template: str) -> str:
        """What a planner types into a password field is secret, so the recording needs another way to say it."""
        context = self._context
        text = context.scope.fill(template)
        if names_in(template) or not text:
            return template
        known = {each.text: each.name for each in reversed(context.restorer.known())}
        known |= {value: name for name, value in context.scope.secrets.items()}
        if bounded(text).search(context.wording.text) and text not in (context.call.secrets or {}).values():
            return self.hide_spelled_out(text)
        if text in known:
            return f"{{{known[text]}}}"
        if contains(context.session.visible_text(context.page), text):
            redact.publish(text)
            return template
        name = f"invented{len(context.test.invented) + 1}.{shape_of(text)}"
        return f"{{{self._invented.setdefault(text, name)}}}"

    def invent_passwords_in(self, params: Mapping[str, Any]) -> None:
        """A made-up password is recorded as its shape, and typed as random text of that shape."""
        context = self._context
        for name in (name for template in strings_in(dict(params)) for name in names_in(template)):
            if (match := _INVENTED.fullmatch(name)) and name not in context.scope.secrets:
                context.test.invented[name] = context.chance.password(name, match[1])
                self.learn(name, context.test.invented[name])

    def guard_step(self, tool: Tool, step: Step, arguments: Mapping[str, Any], element: Element | None) -> None:
        context = self._context
        # A URL is guarded where it is resolved. A user's own tool, a toolkit and a check send nothing to the page.
        reaches_page = tool.origin == "built in" and tool.kind in ("action", "read") and "url" not in step.params
        if reaches_page and not context.direct:
            templates = strings_in(step.params)
            names = {name.partition("@")[0] for template in templates for name in names_in(template)}
            if names & set(context.scope.secrets) or any(map(_holds_secret, map(context.scope.fill, templates))):
                self._guard_origin(element.state["origin"] if element else context.page.url)
        text = arguments.get("text")
        if element is not None and element.state.get("password") and isinstance(text, str) and text not in redact:
            named = names_in(step.params.get("text", ""))
            redact.add(named[0] if len(named) == 1 else UNNAMED, text, self._plain_sight(text))

    def guard_url(self, url: str) -> None:
        secrets = self._context.scope.secrets
        used = {name.partition("@")[0] for name in names_in(str(self._context.step.params.get("url", "")))}
        if used & set(secrets) or _holds_secret(url):
            self._guard_origin(url)

    def _guard_origin(self, url: str) -> None:
        context = self._context
        given = Scope(context.values)
        spoken = [str(given.value(name)) for name in names_in(context.wording.template) if given.knows(name)]
        # A URL that was remembered came from a page, and so cannot vouch for an origin.
        urls = [text for text in spoken if origin_of(text) and text not in context.memory.values()]
        origin = origin_of(url)
        if origin not in self._origins | origins_named_in(" ".join([context.wording.text, *urls])):
            raise ToolError(
                f"A secret may not go to {origin or 'a page without an origin'}."
                " If it should, name that origin in the instruction or in the secret-origins setting."
            )


def _holds_secret(text: str) -> bool:
    return any(not redact.is_common(value) for *_, value in redact.find(text))


def hide(key: CallKey, hidden: list[str]) -> CallKey:
    """The key of a call without the passwords that its instruction spelled out."""
    instruction = key.instruction
    for number, password in sorted(enumerate(hidden, 1), key=lambda each: -len(each[1])):
        pattern = bounded(password) if redact.is_common(password) else re.compile(re.escape(password))
        parts = re.split(r"(\{\w+\})", instruction) if "{" not in password else [instruction]
        instruction = "".join(
            part if index % 2 else pattern.sub(f"{{hidden{number}}}", part) for index, part in enumerate(parts)
        )
    return key.model_copy(update={"instruction": instruction, "hidden": [len(each.split()) for each in hidden]})


def scrub(data: Any, scope: Scope) -> Any:
    """Take secrets out of a finished flow. Some became known only after the step that mentions them."""

    def clean(text: str) -> str:
        return redact.as_template(text, scope.secrets) if _holds_secret(text) else escape(text)

    return map_strings(data, lambda template: map_literals(template, clean) if redact.find(template) else template)
