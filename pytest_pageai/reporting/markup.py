"""HTML in which every plain string is escaped."""

from collections.abc import Iterable
from html import escape


class Markup(str):
    """Text that is HTML already."""


Child = str | None | Iterable["Child"]


def _flat(child: Child) -> str:
    if isinstance(child, str):
        return child if isinstance(child, Markup) else escape(child, quote=False)
    return "".join(map(_flat, child or ()))


def tag(selector: str, *children: Child, **attributes: str | bool | None) -> Markup:
    """`tag("p.note", "Hi", data_x="1")` is `<p class="note" data-x="1">Hi</p>`."""
    name, *classes = selector.split(".")
    opening = name + "".join(
        f' {key.replace("_", "-")}="{"" if value is True else escape(value)}"'
        for key, value in {"class": " ".join(classes), **attributes}.items()
        if value
    )
    return Markup(f"<{opening}>" if name in ("input", "meta") else f"<{opening}>{_flat(children)}</{name}>")
