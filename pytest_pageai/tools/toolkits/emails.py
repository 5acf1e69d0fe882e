"""An email as a test wants it: text, links and one-time codes."""

import re
from dataclasses import dataclass, field
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser
from email.utils import getaddresses, parseaddr
from html.parser import HTMLParser

from ...errors import ToolError
from .codes import find_codes
from .shared import shorten

_URL = re.compile(r"https?://[^\s<>\"“”«»。，、）]+", re.IGNORECASE)
_BLOCK = re.compile(r"p|div|br|hr|tr|table|li|ul|ol|dt|dd|h[1-6]|pre|blockquote|center|section|header|footer")
_VOID = re.compile(r"br|hr|img|input|meta|link|base|col|area|source|wbr")
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\u00ad\u034f"))


@dataclass(frozen=True)
class Email:
    subject: str
    sender: str
    to: list[str]
    codes: list[str]  # the likeliest first
    links: list[str]  # in the mail's order
    link_texts: list[str]  # what each of `links` says, where it is a link in HTML
    attachments: list[str]  # file names
    text: str
    html: str = field(repr=False)

    def __str__(self) -> str:
        lines = [f"subject: {self.subject}", f"sender: {self.sender}", f"to: {', '.join(self.to)}"]
        lines += [f"codes.{number}: {code}" for number, code in enumerate(self.codes[:10])]
        lines += [
            f"links.{number}: {link} {self.link_texts[number]}".rstrip() for number, link in enumerate(self.links[:30])
        ]
        lines += [f"attachments: {', '.join(self.attachments)}"] * bool(self.attachments)
        return "\n".join([*lines, f"text: {shorten(self.text, 4000)}"])


def read_email(source: bytes) -> Email:
    message = BytesParser(EmailMessage, policy=policy.default).parsebytes(source)
    plain, html = _body(message, "plain").strip(), _body(message, "html")
    page = _HtmlReader()
    page.feed(html)
    page.close()
    links = page.links
    for url in _URL.findall(f"{plain}\n{page.text}" if not links else plain):
        links.setdefault(_without_trailing_punctuation(url), "")
    subject = str(message.get("Subject", ""))
    return Email(
        subject=subject,
        sender=parseaddr(str(message.get("From", "")))[1],
        to=[address for _, address in getaddresses(list(map(str, message.get_all("To", [])))) if address],
        codes=find_codes(*(_URL.sub("(link)", text).translate(_INVISIBLE) for text in (plain, page.text, subject))),
        links=list(links),
        link_texts=[" ".join(text.split()) for text in links.values()],
        attachments=[name for part in message.walk() if (name := part.get_filename())],
        text=plain or page.text,
        html=html,
    )


def _body(message: EmailMessage, subtype: str) -> str:
    part = message.get_body((subtype,))
    content = part.get_payload(decode=True) if part is not None else None
    if part is None or not isinstance(content, bytes):
        return ""
    try:
        return content.decode(part.get_content_charset("utf-8"), errors="replace").replace("\r\n", "\n")
    except LookupError:
        raise ToolError(f"The email is in an unknown character set: {part.get_content_charset()}.") from None


def _without_trailing_punctuation(url: str) -> str:
    """A closing bracket belongs to the URL only where the URL opened it."""
    unopened = "".join(closing for opening, closing in ("()", "[]") if url.count(closing) > url.count(opening))
    return url.rstrip(".,;:!?'*" + unopened)


class _HtmlReader(HTMLParser):
    """The text that a reader sees, a line to a block, and each link with its text."""

    def __init__(self) -> None:
        super().__init__()
        self.links: dict[str, str] = {}
        self._pieces: list[str] = []
        self._open_link: str | None = None
        self._hidden_by: list[str] = []  # the tag that hides, once more for each of its kind within

    @property
    def text(self) -> str:
        lines = "".join(self._pieces).translate(_INVISIBLE).split("\n")
        return "\n".join(" ".join(words) for line in lines if (words := line.split()))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        hides = tag in ("style", "script", "title") or "hidden" in attributes
        if self._hidden_by:
            self._hidden_by += [tag] * (tag == self._hidden_by[0])
        elif (hides or _HIDING_STYLE.search(attributes.get("style", ""))) and not _VOID.fullmatch(tag):
            self._hidden_by.append(tag)
        elif tag == "a" and _URL.match(href := attributes.get("href", "").strip()):
            self._open_link = re.sub(r"[\t\r\n]", "", href)
            self.links[self._open_link] = self.links.get(self._open_link, "") + " "
        elif tag == "img" and self._open_link:
            self.links[self._open_link] += attributes.get("alt", "")
        else:
            self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden_by[:1]:
            self._hidden_by.pop()
        elif tag == "a":
            self._open_link = None
        elif not self._hidden_by:
            self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden_by:
            self._pieces.append(data.replace("\n", " "))
            if self._open_link and len(self.links[self._open_link]) < 200:
                self.links[self._open_link] += data

    def _separate(self, tag: str) -> None:
        self._pieces.append("\n" if _BLOCK.fullmatch(tag) else " " if tag in ("td", "th") else "")
