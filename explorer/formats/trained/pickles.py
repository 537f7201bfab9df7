"""Read a pickle as plain data. Nothing is imported or called: a name must be on the caller's list."""

import pickletools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import IO, Any

from explorer import budget
from explorer.errors import InputError

MAX_WORK = 10**6
_VALUES = frozenset({
    *("INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "FLOAT", "BINFLOAT"),
    *("STRING", "BINSTRING", "SHORT_BINSTRING", "UNICODE", "BINUNICODE", "SHORT_BINUNICODE"),
    *("BINBYTES", "SHORT_BINBYTES"),
})  # fmt: skip
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_SMALL_TUPLES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}


@dataclass(frozen=True)
class Name:
    """An allowed class or function, with our own stand-in for calling it."""

    name: str
    build: Callable[..., Any]


class Dictionary(dict[Any, Any]):
    attributes: Mapping[Any, Any] = {}
    """A state dict lists its modules here."""


def read(file: IO[bytes], allowed: Mapping[str, Callable[..., Any]], persistent: Callable[[Any], Any]) -> Any:
    """The next pickle in the file. Python's own reader would trust its sizes and run its calls."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def take(start: int) -> list[Any]:
        items = stack[start:]
        del stack[start:]
        return items

    def named(module: str, name: str) -> Name:
        full = f"{module}.{name}"
        if full not in allowed:
            raise InputError(
                f"the pickle names {full[:100]}, which is not on the list of allowed names, as a pickle can run code"
            )
        return Name(full, allowed[full])

    work = 0
    for opcode, argument, _ in pickletools.genops(file):
        work += 1
        budget.at_most(work, MAX_WORK, "steps in reading a pickle")
        match opcode.name:
            case kind if kind in _VALUES:
                stack.append(argument)
            case kind if kind in _CONSTANTS:
                stack.append(_CONSTANTS[kind])
            case kind if kind in _SMALL_TUPLES:
                stack.append(tuple(take(-_SMALL_TUPLES[kind])))
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                marks.append(len(stack))
            case "TUPLE":
                stack.append(tuple(take(marks.pop())))
            case "EMPTY_LIST":
                stack.append([])
            case "EMPTY_DICT":
                stack.append(Dictionary())
            case "APPEND" | "APPENDS":
                items = take(-1 if opcode.name == "APPEND" else marks.pop())
                stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = take(-2 if opcode.name == "SETITEM" else marks.pop())
                stack[-1].update(dictionary(list(zip(items[::2], items[1::2], strict=True))))
            case "PUT" | "BINPUT" | "LONG_BINPUT":
                memo[argument] = stack[-1]
            case "MEMOIZE":
                memo[len(memo)] = stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "GLOBAL":
                stack.append(named(*str(argument).split(" ", 1)))
            case "STACK_GLOBAL" if all(isinstance(part, str) for part in stack[-2:]):
                stack.append(named(*take(-2)))
            case "REDUCE" | "NEWOBJ":
                function, arguments = take(-2)
                work += len(arguments) + sum(len(x) for x in arguments if isinstance(x, list | tuple | dict))
                stack.append(function.build(*arguments))
            case "BUILD":
                attributes = stack.pop()
                if isinstance(stack[-1], Dictionary) and isinstance(attributes, dict):
                    stack[-1].attributes = attributes
            case "BINPERSID":
                stack.append(persistent(stack.pop()))
            case other:
                raise InputError(f"the pickle has the instruction {other}, which weights don't need")
    return stack.pop()


def dictionary(pairs: Any = ()) -> Dictionary:
    """Only plain keys, since hashing nested tuples can take for ever."""
    if not all(isinstance(key, str | int | float | None) for key, _ in pairs):
        raise InputError("the pickle has a dictionary whose keys are not names or numbers")
    return Dictionary(pairs)
