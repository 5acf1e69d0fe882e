"""A typed function as a tool: its schema, the validation of its arguments, and calling it."""

import copy
import difflib
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, overload

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

from ..errors import PageAIError, ToolError
from .awaiting import SideThread, given_back
from .schema import ELEMENT_TYPES, compact_schema, selector_annotation
from .signatures import admits, evaluated_hint, innermost, name_of, place_of, purpose_of

# action: may change the page, so its effects are recorded. read: gives a value. check: raises when false.
# audit: gives a report with `findings() -> list[str]`. note: is recorded, but neither acts nor gives a value.
# look: only informs the planner, and is not recorded.
Kind = Literal["action", "read", "check", "audit", "note", "look"]

_NOT_THAT_RECORD = ("dict_type", "model_type", "dataclass_type")  # pydantic's kinds of error


def fold_name(name: str) -> str:
    """The form in which `inputText` and `input_text` are the same name."""
    return name.replace("_", "").lower()


def suggest(name: str, known: Iterable[str]) -> str:
    by_fold = {fold_name(each): each for each in known}
    nearest = difflib.get_close_matches(fold_name(name), by_fold, n=1, cutoff=0.5)
    return f" Did you mean {by_fold[nearest[0]]!r}?" if nearest else ""


def _checked(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name):
        raise PageAIError(f"{name!r} cannot name a tool: use up to 64 ASCII letters, digits and underscores.")
    return name


class Tool:
    """A function that the model and `page.run` can call.

    A parameter named `page` receives the current tab. One typed `Locator` is given as a selector.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        description: str | None = None,
        graceful_errors: bool = True,
        kind: Kind = "action",
        origin: str | None = None,
        ours: bool = False,
        meant: str | None = None,
        usable: bool = True,
        keeps: bool = True,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        own_name = name_of(function)
        self.function = function
        self.name = _checked(name or (to_camel(own_name) if ours else own_name))
        self.description = " ".join((description or purpose_of(function)).split())
        self.graceful_errors = graceful_errors
        self.kind = kind
        self.origin = origin or ("built in" if ours else place_of(function))
        self.ours = ours
        self.keeps = keeps and kind in ("action", "read")  # its result goes into memory
        self.meant = meant  # CSS for the kind of control it acts on; a label or wrapper of one stands for it
        self.usable = usable and kind == "action"  # its first element must be enabled and uncovered
        self.aliases = aliases or {}  # other names that people guess for its parameters

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<tool {self.name}>"

    def renamed(self, name: str) -> "Tool":
        twin = copy.copy(self)
        twin.name = _checked(name)
        return twin

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def _injected(self) -> list[str]:
        """A `page: int` is a page of results, and not a tab."""
        return [
            name
            for name, parameter in self._signature.parameters.items()
            if (name == "page" and parameter.annotation not in (int, "int", int | None, "int | None"))
            or (name == "context" and self.ours)
        ]

    @property
    def _label(self) -> str:
        return f"The tool {self.name!r} ({self.origin})"

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """The parameters that a caller gives, under their public names."""
        public = {}
        for name, parameter in self._signature.parameters.items():
            if name in self._injected:
                continue
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise PageAIError(f"{self._label}: parameter {parameter} cannot be passed by name.")
            if parameter.annotation is parameter.empty:
                raise PageAIError(f"{self._label}: parameter {name!r} needs a type hint.")
            try:
                hint = evaluated_hint(self.function, parameter.annotation)
            except (NameError, SyntaxError, TypeError) as error:
                raise PageAIError(f"{self._label}: the type hint of {name!r} cannot be read: {error}.") from None
            public[to_camel(name) if self.ours else name] = parameter.replace(annotation=hint)
        return public

    @cached_property
    def element_parameters(self) -> dict[str, type]:
        """The parameters that are given as selectors, and the type that the function wants for each."""
        return {
            name: wanted
            for name, parameter in self.parameters.items()
            for wanted in ELEMENT_TYPES
            if admits(parameter.annotation, wanted)
        }

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        # Numbered fields with aliases, because a parameter may share a name with pydantic's own methods.
        for number, (name, parameter) in enumerate(self.parameters.items()):
            annotation = selector_annotation() if name in self.element_parameters else parameter.annotation
            if isinstance(parameter.default, FieldInfo):
                fields[f"p{number}"] = (Annotated[annotation, parameter.default], Field(alias=name))
            else:
                default = ... if parameter.default is parameter.empty else parameter.default
                fields[f"p{number}"] = (annotation, Field(default, alias=name))
        # A test may pass any object. Only a model needs a schema.
        config = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True)
        try:
            return create_model(self.name, __config__=config, **fields)
        except PydanticUserError as error:
            raise PageAIError(f"{self._label} has a type that cannot be validated: {error.message}") from None

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of the parameters."""
        try:
            return compact_schema(self._model.model_json_schema())
        except PydanticUserError as error:
            raise PageAIError(f"{self._label} takes something that a model cannot write: {error.message}") from None

    def spell(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Put the arguments under their public names, in the signature's order."""
        by_fold = {fold_name(name): meant for name, meant in self.aliases.items()}
        by_fold |= {fold_name(name): name for name in self.parameters}
        spelled = {}
        for key, value in given.items():
            name = key if key in self.parameters else by_fold.get(fold_name(str(key)))
            if name is None:
                takes = ", ".join(self.parameters) or "none"
                hint = suggest(str(key), self.parameters)
                raise ToolError(f"{self.name} has no parameter {key!r}.{hint} It takes: {takes}.")
            if name in spelled:
                raise ToolError(f"{self.name} was given {name!r} twice.")
            spelled[name] = value
        return {name: spelled[name] for name in self.parameters if name in spelled}

    def validate(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every argument, defaults included, converted to its type and under its public name."""
        try:
            model = self._validated(self.spell(given))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
            raise ToolError(f"Wrong arguments for {self.name}: {'; '.join(faults)}.") from None
        return {name: getattr(model, f"p{number}") for number, name in enumerate(self.parameters)}

    def _validated(self, arguments: dict[str, Any]) -> BaseModel:
        try:
            return self._model.model_validate(arguments)
        except ValidationError as error:
            # Records of one class also serve a tool that takes dicts, or records of another class.
            misfits = {each["loc"][0] for each in error.errors() if each["type"] in _NOT_THAT_RECORD}
            if not misfits:
                raise
        plain = {name: TypeAdapter(Any).dump_python(value) for name, value in arguments.items() if name in misfits}
        return self._model.model_validate(arguments | plain)

    def invoke(self, arguments: Mapping[str, Any], **injectable: Any) -> Any:
        """Call the function with validated arguments."""
        keywords = {self.parameters[name].name: value for name, value in arguments.items()}
        keywords |= {name: injectable[name] for name in self._injected}
        thread = SideThread()
        if inspect.iscoroutinefunction(self.function) or inspect.iscoroutinefunction(innermost(self.function)):
            keywords = {name: thread.lend(value) for name, value in keywords.items()}
        result = self.function(**keywords)
        if inspect.isasyncgen(result):
            raise PageAIError(f"{self._label} is an async generator. Let it return a list.")
        # A generator that nobody reads would check nothing, and pass.
        if inspect.isgenerator(result):
            return list(result)
        return given_back(thread.run(result) if inspect.iscoroutine(result) else result)


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(
    *, name: str | None = None, description: str | None = None, graceful_errors: bool = True
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Mark a function as a tool. With `graceful_errors=False`, its exception ends the call at once."""
    if function is not None and not callable(function):
        raise PageAIError(f"@tool marks a function. To name the tool, write @tool(name={function!r}).")
    return Tool(function, **options) if function else lambda function: Tool(function, **options)


def builtin(kind: Kind, name: str | None = None, **options: Any) -> Callable[[Callable[..., Any]], Tool]:
    """Mark one of our own tools. It has camelCase names and may take a `context: ToolContext`."""
    return lambda function: Tool(function, name=name, kind=kind, ours=True, **options)


class Toolkit:
    """Tools that share a scope. `toolkit["name"]` is one of them."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = {fold_name(each.name): each for each in tools}

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def named(self, prefix: str) -> "Toolkit":
        """The same toolkit with `prefix_` before each tool's name, to tell it from another of its kind."""
        twin = copy.copy(self)
        twin._tools = {key: each.renamed(f"{prefix}_{each.name}") for key, each in self._tools.items()}
        return twin

    def __getitem__(self, name: str) -> Tool:
        found = self._tools.get(fold_name(name)) or next(
            (t for t in self if fold_name(t.name) == fold_name(name)), None
        )
        if found is None:
            names = [each.name for each in self]
            raise ToolError(
                f"This {type(self).__name__} has no tool {name!r}.{suggest(name, names)} It has: {', '.join(names)}."
            )
        return found
