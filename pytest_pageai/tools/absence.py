"""Anything is absent from a page that has not loaded, so a check for absence first makes sure that it has."""

from typing import Any

from ..errors import CheckFailed
from ..recordings.format import Loaded
from ..text.patterns import whole
from ..text.urls import fits_route
from .context import ToolContext

_REST_SECONDS = 0.15


class Absence:
    def __init__(self, context: ToolContext) -> None:
        self._context = context
        self._rest = context.rest()

    def _content(self) -> dict[str, Any]:
        context = self._context
        content: dict[str, Any] = context.session.ask(context.within or context.page, "loaded")
        return content

    def not_ready(self, last: bool) -> CheckFailed | None:
        signs = self._context.step.loaded
        if missing := self._context.replaying and signs and self._missing_sign(signs):
            return CheckFailed(f"The page has not loaded as it had at recording: {missing}.")
        if self._rest.lasted(_REST_SECONDS, from_now=False) or last:
            return None
        return CheckFailed("The page is still loading.")

    def _missing_sign(self, signs: Loaded) -> str:
        context = self._context
        if not fits_route(signs.route, context.page.url, context.scope):
            return f"it is at {context.page.url}, not {signs.route}"
        content = self._content()

        def shows(template: str, texts: list[str]) -> bool:
            return any(map(whole(template, context.scope, loose=True).test, texts))

        has_sample = any(shows(sample, content["texts"]) for sample in signs.samples)
        if signs.heading and not shows(signs.heading, [content["heading"]]) and not (has_sample and signs.row):
            return f"its heading is {content['heading']!r}, not {context.scope.fill(signs.heading)!r}"
        # With other data, rows of the same kind or more text than at recording will do.
        if signs.samples and not (has_sample or signs.row in content["rows"] or len(content["texts"]) > signs.texts):
            return f"it shows nothing like {context.scope.fill(signs.samples[-1])!r}"
        return ""

    def note_signs(self) -> None:
        context = self._context
        if context.replaying or context.direct:
            return
        content = self._content()
        context.step.loaded = Loaded(
            route=context.route_pattern(context.page.url),
            heading=context.as_template(content["heading"]),
            samples=[context.as_template(sample) for sample in content["samples"]],
            row=content["row"],
            texts=len(content["texts"]),
        )
