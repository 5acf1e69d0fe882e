"""The recording format. Text that may hold placeholders is a template (see `text.templates`)."""

import hashlib
import json
import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from ..errors import RecordingError

FORMAT = 1
MOST_CHARACTERS = 20_000_000
ANY_VALUE = "any"

Fact = Literal[
    "role", "spelling", "tag", "type", "testId", "field", "value", "id", "href", "icon", "classes", "label",
    "column", "area", "heading",
]  # fmt: skip


class Data(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class Anchor(Data):
    """Text that must stand in the element's own row, card or dialog."""

    text: str
    column: str = ""
    lead: bool = False  # it was the row's title, and not a detail
    size: int = 1  # how many texts the row had
    level: int = 0  # 1 for the row around the element's own row
    box: str = ""  # CSS for the row; replay does not read it
    only_with: str = ""  # a digest of the values for which the text holds; with others it is ignored


class Section(Data):
    kind: Literal["section", "dialog", "page"]
    text: str
    required: bool = False
    spoken: str = ""  # the words of it that the instruction has too


class Position(Data):
    """The element's place in a series. Without `index` it means every item; a negative one counts back."""

    index: int | None = None
    level: int = Field(default=0, ge=0)
    item: str = ""
    place: str | None = None
    box: str = ""  # CSS for the item


class Twin(Data):
    """Which one of several elements that nothing on the page tells apart."""

    index: int = Field(ge=0)
    of: int = Field(ge=1)


class Target(Data):
    """The identity of an element. `name` is None where its own text is data and not identity."""

    role: str
    name: str | None = None
    row: list[Anchor] = []
    sections: list[Section] = []
    position: Position | None = None
    twin: Twin | None = None
    required: list[Fact] = []  # the facts that tell it from its lookalikes; the rest is evidence
    shared: list[Fact] = []  # the facts that other elements had too
    tag: str = Field(default="", pattern=r"^[^\s]*$")
    type: str = ""
    test_id: str = ""
    field: str = ""
    value: str = ""
    id: str = ""
    href: str = ""
    icon: str = ""
    classes: str = ""
    label: str = ""
    column: str = ""
    heading: str = ""
    area: str = ""
    lang: str = ""
    named_by: Literal["", "beside", "lead"] = ""  # where the name is not its accessible name
    in_row: bool = False
    company: str = ""  # digests of the texts nearest to it
    fields: str = ""  # a digest of the names of the fields in its form
    others: str = ""  # digests of what other elements were called; none of them can become this one
    frames: list["Target"] = []  # the frames that hold it, outermost first
    selector: str | None = None  # in place of all this, for a check that there is no such element

    def fact(self, name: str) -> str:
        return str(getattr(self, "test_id" if name == "testId" else name))


class Write(Data):
    method: str
    route: str
    operation: str = ""  # GraphQL's name for it
    status: str  # "2xx"


class Effects(Data):
    requests: list[Write] = []
    navigation: str | None = None
    status: str | None = None  # of the document that it led to
    tab: str | None = None
    closes_tab: bool = False
    download: str | None = None  # the file's extension
    changes_page: bool = False
    rewords: bool = False  # that change was in the page's words, and not only in its numbers
    late: bool = False  # the page changed after a pause
    filters: bool = False  # typing changed the page's text, as it does a list under its search field
    loads: list[str] = []  # routes that the app read; replay waits for them, but does not insist

    @property
    def outward(self) -> bool:
        """Whether the step did more than change what the page shows."""
        return bool(self.requests or self.navigation or self.tab or self.closes_tab or self.download is not None)


class Dialog(Data):
    type: str
    message: str


class Loaded(Data):
    """Signs that a page has loaded, for a check that something is absent from it."""

    route: str
    heading: str = ""
    samples: list[str] = []
    row: str = ""
    texts: int = 0


class Spot(Data):
    """Where a field stands inside one item of a list: in a column if that is set, and by one of the rest."""

    column: str = ""
    test_id: str = ""
    label: str = ""
    classes: str = ""
    place: str = ""


class Reader(Data):
    """Where a value is on the page and how to read it: a single value, an object or a list."""

    target: Target | None = None
    spot: Spot | None = None
    memory: str | None = None
    attribute: str | None = None
    pattern: str | None = None
    type: Literal["text", "number", "boolean", "date"] = "text"
    fields: dict[str, "Reader"] | None = None
    holder: str | None = None  # for a list: what its items stand in, by which an empty list is known
    like: str | None = None  # and what they are
    several: bool = False  # its items stand in several such holders
    item: "Reader | None" = None


class Step(Data):
    do: str  # the step in words, for people; replay does not read it
    tool: str
    params: dict[str, Any] = {}
    targets: dict[str, Target] = {}
    leaves: Literal["ticked", "cleared"] | None = None
    optional: bool = False
    until_next: bool = False  # a wait for what the next step needs, which that step does by itself
    dialog: Dialog | None = None
    effects: Effects = Effects()
    saves: str | None = None  # its result's name in memory
    whole: bool = False  # the checked text was all of the element's text
    transient: bool = False
    loaded: Loaded | None = None
    findings: list[str] = []
    analysed: str | None = None  # a digest of the text on which `answer` rests
    answer: str | None = None
    checks: list["Step"] = []
    reader: Reader | None = None


class Evidence(Data):
    text: str
    transient: bool = False


class Flow(Data):
    """One way to carry out a call, from one start page."""

    route: str
    screen: str = ""
    planner: str
    seed: str = ""  # from which its random addresses follow
    # Digests of the values that shaped the steps without appearing in them; ANY_VALUE for one that must only be there.
    only_with: dict[str, str] = {}
    steps: list[Step]
    evidence: Evidence | None = None
    summary: str = ""

    @property
    def fixed_values(self) -> dict[str, str]:
        return {name: mark for name, mark in self.only_with.items() if mark != ANY_VALUE}


class CallKey(Data):
    kind: Literal["ai", "expect", "extract", "locate", "analyze"]
    instruction: str
    hidden: list[int] = []  # the number of words in each `{hiddenN}`, a password that the instruction spelled out
    occurrence: int = 0  # counts calls with the same words in one function
    shape: str = ""  # a digest of the schema


class Entry(CallKey):
    name: str | None = None
    flows: list[Flow] = Field(min_length=1)

    @property
    def key(self) -> CallKey:
        return CallKey(**{name: getattr(self, name) for name in CallKey.model_fields})


class Recording(Data):
    """The calls of one test, fixture or helper."""

    format: int
    function: str
    calls: list[Entry]


def digest(data: Any, length: int = 8) -> str:
    plain = data.as_json() if isinstance(data, Data) else data
    return hashlib.sha256(json.dumps(plain, sort_keys=True, default=str).encode()).hexdigest()[:length]


def dump_recording(recording: Recording) -> str:
    return _laid_out(recording.as_json(), "") + "\n"


def _laid_out(data: Any, indent: str) -> str:
    """Indented JSON in which a short object or list takes one line, so that a step fits a reviewer's screen."""
    flat = json.dumps(data, ensure_ascii=False)
    is_structure = isinstance(data, dict) and ("tool" in data or "steps" in data)
    if not isinstance(data, dict | list) or not data or (len(indent) + len(flat) <= 100 and not is_structure):
        return flat
    inner = indent + "  "
    if isinstance(data, list):
        return "[\n" + ",\n".join(inner + _laid_out(each, inner) for each in data) + f"\n{indent}]"
    lines = (f"{inner}{json.dumps(key, ensure_ascii=False)}: {_laid_out(each, inner)}" for key, each in data.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def parse_recording(text: str, where: str) -> Recording:
    def damaged(cause: str) -> RecordingError:
        return RecordingError(
            f"The recording {where} is damaged: {cause}.",
            Next="restore it from version control, or delete it and record again",
        )

    if len(text) > MOST_CHARACTERS:
        raise damaged(f"it has more than {MOST_CHARACTERS:,} characters")
    if marker := re.search(r"^(<{7}|>{7}|={7})", text, re.MULTILINE):
        raise damaged(f"line {text.count(chr(10), 0, marker.start()) + 1} is a merge conflict marker")
    try:
        data = json.loads(text)
    except RecursionError:
        raise damaged("it is nested too deeply") from None
    except ValueError as error:
        raise damaged(f"it is not JSON ({error})") from None
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise damaged("it names no format version")
    if version > FORMAT:
        raise RecordingError(
            f"The recording {where} has format {version}, which is newer than this pytest-pageai reads ({FORMAT}).",
            Next="upgrade pytest-pageai",
        )
    try:
        return Recording.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(f"{'.'.join(map(str, first['loc'][:12]))}: {first['msg']}") from None
