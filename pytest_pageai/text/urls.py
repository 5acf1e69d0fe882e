"""What stays the same about a URL from one run, host and record to the next."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from .templates import Scope, escape, names_in, split

if TYPE_CHECKING:
    from tldextract import TLDExtract

_ID = re.compile(
    r"\d+|(?=.*\d)(?:[0-9a-fA-F-]{6,}|[\w=.~%-]{16,})|(?=(?:.*\d){2})[\w-]{6,}"
    r"|(?=(?:.*[a-z][A-Z]){2})\w{8,}|.+[-_]\d{2,}|.+@.+"
)


def origin_of(url: str) -> str:
    """Scheme, host and port, or "" where the URL has none."""
    try:
        parts = urlsplit(url.replace("\\", "/"))  # as browsers read it
        port = parts.port
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return ""
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    default = port in (None, {"http": 80, "https": 443}[parts.scheme])
    return f"{parts.scheme}://{host}" + ("" if default else f":{port}")


@cache
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # Only the list that ships with the package: no download and no cache folder.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=1024)
def _same_domain(one: str, other: str) -> bool:
    if one == other or re.fullmatch(r"[\d.]+|.*:.*", one):
        return one == other
    if one.split(".")[-1] != other.split(".")[-1]:
        return False

    def registrable(host: str) -> str:
        return _suffixes()(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])

    return one.split(".")[-1] == "localhost" or registrable(one) == registrable(other)


def same_site(one: str, other: str) -> bool:
    """Whether two URLs have the same registrable domain, on any port."""
    hosts = [urlsplit(origin_of(url)).hostname for url in (one, other)]
    return bool(hosts[0] and hosts[1] and _same_domain(hosts[0], hosts[1]))


def route_of(url: str) -> str:
    """The path, and the fragment where an app routes by it. An empty route is no route."""
    parts = urlsplit(url)
    if not origin_of(url) and parts.scheme:
        return f"{parts.scheme}:"
    route = parts.fragment.removeprefix("!").partition("?")[0]
    path = re.sub(r";[^/]*", "", parts.path).rstrip("/") or "/"
    return path + (f"#{route.rstrip('/')}" if route.startswith("/") and route.strip("/") else "")


def _readable(segment: str) -> str:
    return unquote(segment).replace("/", "%2F").replace("#", "%23")


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def route_pattern(url: str, restore: Callable[[str], str], known: list[str]) -> str:
    """A route with `*` for each id. `known` are values, whose slugs count as ids too."""
    slugs = {_slug(value) for value in known} - {""}

    def generalize(segment: str) -> str:
        template = restore(segment)
        if template != escape(segment) and len(list(split(template))) == 1 and "{*}" not in template:
            return template
        if template != escape(segment) or _slug(segment) in slugs:
            return "*"
        stem, dot, suffix = segment.rpartition(".")
        if dot and re.fullmatch(r"[a-z]{2,4}", suffix) and "@" not in segment:
            return escape(f"*.{suffix}" if _ID.fullmatch(stem) else segment)
        return "*" if len(segment) > 200 or _ID.fullmatch(segment) else escape(segment)

    return "".join(each if each in "/#" else generalize(_readable(each)) for each in re.split("([/#])", route_of(url)))


def fits_route(pattern: str, url: str, scope: Scope) -> bool:
    wanted, actual = re.split("[/#]", pattern), [_readable(each) for each in re.split("[/#]", route_of(url))]

    def fits(template: str, segment: str) -> bool:
        if names_in(template):
            # A value that this call lacks is one more id.
            return not scope.knows(template[1:-1]) or _slug(scope.fill(template)) == _slug(unquote(segment))
        return bool(segment or not template) and fits_wildcards(scope.fill(template), segment)

    return len(wanted) == len(actual) and all(map(fits, wanted, actual))


def fits_wildcards(pattern: str, text: str) -> bool:
    """`*` is any text, and nothing else is special."""
    first, *rest = pattern.split("*")
    if not rest:
        return text == first
    if not text.startswith(first):
        return False
    at = len(first)
    for middle in rest[:-1]:
        at = text.find(middle, at)
        if at < 0:
            return False
        at += len(middle)
    return text.endswith(rest[-1]) and len(text) - len(rest[-1]) >= at


def fits_url(expected: str, url: str) -> bool:
    """An absolute URL must be equal. A relative one needs an equal path, and query or fragment if it has one."""
    parts = urlsplit(url)
    if re.match(r"[a-z]+:|\*", expected, re.IGNORECASE):
        return any(fits_wildcards(unquote(expected), unquote(url) + end) for end in ("", "/")) or (
            parts.path == "/" and unquote(expected) + "/" == unquote(url)
        )
    wanted = urlsplit(expected)
    path = wanted.path if wanted.path.startswith("/") or not wanted.path else "/" + wanted.path
    return (
        bool(expected)
        and (not path or fits_wildcards(unquote(path).rstrip("/"), unquote(parts.path).rstrip("/")))
        and (not wanted.query or fits_wildcards(_unquote_query(wanted.query), _unquote_query(parts.query)))
        and (not wanted.fragment or fits_wildcards(unquote(wanted.fragment), unquote(parts.fragment) or "/"))
    )


def _unquote_query(query: str) -> str:
    return unquote(query).replace("+", " ")
