"""What would stop a well-formed recording from replaying, as far as that shows without a page."""

from collections.abc import Iterable, Iterator, Mapping

from ...errors import PageAIError
from ...recordings.format import Entry, Recording, Step
from ...text.templates import Scope, names_in, strings_in
from ...tools.base import Tool, fold_name, suggest
from .undeclared import UndeclaredTools

# A call of these kinds without such a step would pass and do nothing.
_NEEDED = {"extract": "readData", "locate": "pickElement", "analyze": "analyzePageText"}


def _nested(steps: Iterable[Step], outer: str = "") -> Iterator[tuple[str, Step]]:
    for number, step in enumerate(steps, 1):
        yield f"{outer}{number}", step
        yield from _nested(step.checks, f"{outer}{number}.")


def steps_of(entry: Entry) -> Iterator[Step]:
    return (step for flow in entry.flows for _, step in _nested(flow.steps))


def _sub_flow(step: Step) -> str | None:
    """The name of the flow that a step runs, unless a value decides it."""
    name = step.params.get("flowId") if fold_name(step.tool) == "triggerdonobuflow" else None
    return Scope().fill(name) if isinstance(name, str) and not names_in(name) else None


class Inspector:
    def __init__(
        self, recordings: Mapping[str, Recording], tools: Mapping[str, Tool], undeclared: UndeclaredTools
    ) -> None:
        self._recordings, self._tools, self._undeclared = recordings, tools, undeclared
        self._homes: dict[str, list[str]] = {}
        self._runs: dict[str, set[str]] = {}
        for key, recording in recordings.items():
            for entry in recording.calls:
                if entry.name:
                    self._homes.setdefault(entry.name, []).append(key)
                    self._runs.setdefault(entry.name, set()).update(filter(None, map(_sub_flow, steps_of(entry))))

    def faults_in(self, key: str) -> Iterator[str]:
        seen = set()
        for entry in self._recordings[key].calls:
            call = f"{entry.kind} {entry.instruction[:60]!r}"
            identity = (entry.kind, entry.instruction, entry.occurrence, entry.shape)
            if identity in seen:
                yield f"{call}: it is recorded twice, as after a merge that kept both sides."
            seen.add(identity)
            if entry.name and self._is_in_cycle(entry.name):
                yield f"{call}: the flow {entry.name!r} runs itself, through its sub-flows."
            for number, flow in enumerate(entry.flows, 1):
                place = f"{call}, variant {number}" if len(entry.flows) > 1 else call
                yield from (f"{place}: {fault}" for fault in self._flow_faults(entry.kind, flow.steps))
                for label, step in _nested(flow.steps):
                    yield from (f"{place}, step {label}: {fault}" for fault in self._step_faults(step))

    def _is_in_cycle(self, name: str) -> bool:
        waiting, reached = list(self._runs[name]), set(self._runs[name])
        while waiting:
            fresh = self._runs.get(waiting.pop(), set()) - reached
            reached |= fresh
            waiting += fresh
        return name in reached

    def _flow_faults(self, kind: str, steps: list[Step]) -> Iterator[str]:
        tools = [tool for step in steps if (tool := self._tools.get(fold_name(step.tool)))]
        if kind == "expect" and not any(tool.kind == "check" for tool in tools):
            yield "it has no check."
        if kind in _NEEDED and not any(tool.name == _NEEDED[kind] for tool in tools):
            yield f"it has no {_NEEDED[kind]} step."

    def _step_faults(self, step: Step) -> Iterator[str]:
        tool = self._tools.get(fold_name(step.tool))
        try:
            if tool is not None:
                yield from _parameter_faults(tool, step)
            elif self._undeclared.has(step.tool):
                yield from self._undeclared.parameter_faults(step.tool, [*step.params, *step.targets])
            else:
                hint = suggest(step.tool, (each.name for each in self._tools.values()))
                yield f"there is no tool {step.tool!r}.{hint}"
        except PageAIError as error:
            yield error.message
        if step.tool == "assert" and not step.checks:
            yield "the assert step has no checks."
        if step.tool == "readData" and step.reader is None:
            yield "the step does not say where the data is."
        if (name := _sub_flow(step)) is not None:
            homes = self._homes.get(name, [])
            if not homes:
                yield f"no flow is recorded under the name {name!r}.{suggest(name, self._homes)}"
            elif len(homes) > 1:
                yield f"{len(homes)} calls are recorded under the name {name!r}, in {', '.join(homes)}."


def _parameter_faults(tool: Tool, step: Step) -> Iterator[str]:
    params, targets = tool.spell(step.params), tool.spell(step.targets)
    faults = []
    for name, parameter in tool.parameters.items():
        if name in (params if name in tool.element_parameters else targets):
            faults.append(f"{tool.name} takes {name} as {'an element' if name in params else 'a value'}.")
        elif parameter.default is parameter.empty and name not in params and name not in targets:
            faults.append(f"{tool.name} needs {name}.")
    yield from faults
    # What a placeholder stands for is known only in a run.
    if not faults and not any(map(names_in, strings_in(params))):
        tool.validate(Scope().fill_data(params) | targets)
