"""What a function's signature says about it as a tool."""

import inspect
import os
import types
import typing
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any


def innermost(function: Callable[..., Any]) -> Any:
    """The function as it was written, behind decorators, `partial` and a callable object."""
    function = inspect.unwrap(function)
    if isinstance(function, partial):
        return innermost(function.func)
    return function if inspect.isroutine(function) or inspect.isclass(function) else type(function).__call__


def name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, partial):
        return name_of(function.func)
    return getattr(function, "__name__", type(function).__name__)


def purpose_of(function: Callable[..., Any]) -> str:
    return purpose_of(function.func) if isinstance(function, partial) else inspect.getdoc(function) or ""


def place_of(function: Callable[..., Any]) -> str:
    """The file and line where a function is written."""
    code = getattr(innermost(function), "__code__", None)
    if code is None:
        return str(getattr(function, "__module__", "unknown"))
    path, here = Path(code.co_filename), Path(os.getcwd())
    return f"{(path.relative_to(here) if path.is_relative_to(here) else path).as_posix()}:{code.co_firstlineno}"


def evaluated_hint(function: Callable[..., Any], annotation: Any) -> Any:
    """One hint at a time, because those of `page` and of the result may be imported for type checkers only."""
    holder = types.SimpleNamespace(__annotations__={"hint": annotation})
    return typing.get_type_hints(holder, getattr(innermost(function), "__globals__", {}), include_extras=True)["hint"]


def admits(annotation: Any, wanted: type) -> bool:
    """Whether a hint is this type, perhaps optional or annotated."""
    if typing.get_origin(annotation) in (typing.Union, types.UnionType, typing.Annotated):
        return any(admits(each, wanted) for each in typing.get_args(annotation))
    return annotation is wanted
