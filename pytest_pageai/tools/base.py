"""A typed function as a tool: its schema, the validation of its arguments, and calling it."""

import difflib
import inspect
import re
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, overload

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.alias_generators import to_camel

from ..errors import PageAIError, ToolError
from .awaiting import SideThread, given_back
from .schema import ELEMENT_TYPES, compact_schema, selector_annotation

# action: may change the page, so its effects are recorded. read: gives a value. check: raises when false.
# audit: gives a report with `findings() -> list[str]`. note: is recorded, but neither acts nor gives a value.
# look: only informs the planner, and is not recorded.
Kind = Literal["action", "read", "check", "audit", "note", "look"]


def fold_name(name: str) -> str:
    """The form in which `inputText` and `input_text` are the same name."""
    return name.replace("_", "").lower()


def suggest(name: str, known: Iterable[str]) -> str:
    by_fold = {fold_name(each): each for each in known}
    nearest = difflib.get_close_matches(fold_name(name), by_fold, n=1, cutoff=0.5)
    return f" Did you mean {by_fold[nearest[0]]!r}?" if nearest else ""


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
        own_name = getattr(function, "__name__", type(function).__name__)
        self.function = function
        self.name = name or (to_camel(own_name) if ours else own_name)
        self.description = " ".join((description or inspect.getdoc(function) or "").split())
        self.graceful_errors = graceful_errors
        self.kind = kind
        self.origin = origin or ("built in" if ours else getattr(function, "__module__", "unknown"))
        self.ours = ours
        self.keeps = keeps and kind in ("action", "read")  # its result goes into memory
        self.meant = meant  # CSS for the kind of control it acts on; a label or wrapper of one stands for it
        self.usable = usable and kind == "action"  # its first element must be enabled and uncovered
        self.aliases = aliases or {}  # other names that people guess for its parameters
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", self.name):
            raise PageAIError(f"{self.name!r} cannot name a tool: use up to 64 ASCII letters, digits and underscores.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<tool {self.name}>"

    @cached_property
    def _signature(self) -> inspect.Signature:
        try:
            return inspect.signature(self.function, eval_str=True)
        except NameError as error:
            raise PageAIError(f"Tool {self.name!r} has a type hint that cannot be read: {error}") from None

    @property
    def _injected(self) -> tuple[str, ...]:
        return ("page", "context") if self.ours else ("page",)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """The parameters that a caller gives, under their public names."""
        public = {}
        for name, parameter in self._signature.parameters.items():
            if name in self._injected:
                continue
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise PageAIError(f"Tool {self.name!r}: parameter {parameter} cannot be passed by name.")
            if parameter.annotation is parameter.empty:
                raise PageAIError(f"Tool {self.name!r}: parameter {name!r} needs a type hint.")
            public[to_camel(name) if self.ours else name] = parameter
        return public

    @cached_property
    def element_parameters(self) -> dict[str, type]:
        """The parameters that are given as selectors, and the type that the function wants for each."""
        return {
            name: wanted
            for name, parameter in self.parameters.items()
            for wanted in ELEMENT_TYPES
            if wanted is parameter.annotation or wanted in typing.get_args(parameter.annotation)
        }

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        # Numbered fields with aliases, because a parameter may share a name with pydantic's own methods.
        for number, (name, parameter) in enumerate(self.parameters.items()):
            default = ... if parameter.default is parameter.empty else parameter.default
            annotation = selector_annotation() if name in self.element_parameters else parameter.annotation
            fields[f"p{number}"] = (annotation, Field(default, alias=name))
        try:
            return create_model(self.name, __config__=ConfigDict(coerce_numbers_to_str=True), **fields)
        except PydanticUserError as error:
            raise PageAIError(f"Tool {self.name!r} has a type that is not data: {error.message}") from None

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of the parameters."""
        return compact_schema(self._model.model_json_schema())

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
            model = self._model.model_validate(self.spell(given))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
            raise ToolError(f"Wrong arguments for {self.name}: {'; '.join(faults)}.") from None
        return {name: getattr(model, f"p{number}") for number, name in enumerate(self.parameters)}

    def invoke(self, arguments: Mapping[str, Any], **injectable: Any) -> Any:
        """Call the function with validated arguments."""
        keywords = {self.parameters[name].name: value for name, value in arguments.items()}
        keywords |= {name: injectable[name] for name in self._injected if name in self._signature.parameters}
        if inspect.iscoroutinefunction(inspect.unwrap(self.function)):
            thread = SideThread()
            result = self.function(**{name: thread.lend(value) for name, value in keywords.items()})
            return given_back(thread.run(result) if inspect.iscoroutine(result) else result)
        result = self.function(**keywords)
        return SideThread().run(result) if inspect.iscoroutine(result) else result


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(
    *, name: str | None = None, description: str | None = None, graceful_errors: bool = True
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Mark a function as a tool. With `graceful_errors=False`, its exception ends the call at once."""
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

    def __getitem__(self, name: str) -> Tool:
        if fold_name(name) not in self._tools:
            names = [each.name for each in self]
            raise ToolError(
                f"This {type(self).__name__} has no tool {name!r}.{suggest(name, names)} It has: {', '.join(names)}."
            )
        return self._tools[fold_name(name)]
