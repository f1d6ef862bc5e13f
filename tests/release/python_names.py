"""Records the public Python names of a release, and finds those that no longer work.

The record has one module a line, with its names indented below it:

    bot.example
      LIMIT
      Store(path, size=, *, create=)
      Store.close()

`size=` has a default. The check only imports and calls `getattr`, as a user's program does, so a
name may be an alias of one that has moved.
"""

import ast
import dataclasses
import inspect
from enum import Enum
from importlib import import_module
from inspect import Parameter

PACKAGES = ("adapters", "bot")
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
STARS = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}
ABSENT = object()


def record(root, packages=PACKAGES):
    """Return the lines that describe the packages in a folder, which must be importable."""
    files = {
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): file
        for package in packages
        for file in (root / package).rglob("*.py")
    }
    lines = []
    for path, file in sorted(files.items()):
        module = import_module(path)
        assert module.__file__ == str(file), f"{path} was imported from outside {root}."
        names = set(_defined(ast.parse(file.read_bytes()).body))
        lines.append(path)
        for name in sorted(filter(_is_public, names)):
            value = getattr(module, name, ABSENT)
            if value is not ABSENT:
                lines += [f"  {line}" for line in _describe(name, value, packages)]
    return lines


def missing(lines):
    """Return a line for each recorded module, name or parameter that no longer works."""
    problems = []
    for line in lines:
        if not line.startswith(" "):
            path, module = line, ABSENT
            try:
                module = import_module(path)
            except ImportError as error:
                problems.append(f"{path}: cannot be imported ({error})")
        elif module is not ABSENT:
            name, bracket, parameters = line.strip().removesuffix(")").partition("(")
            found = _check(module, name, parameters if bracket else None)
            problems += [f"{path}:{name}: {problem}" for problem in found]
    return problems


def _is_public(name):
    return not name.startswith("_") or name == "__call__"


def _defined(statements):
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.If | ast.Try):
            yield from _defined([*node.body, *node.orelse])
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for part in ast.walk(node):
                if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    yield part.id


def _describe(name, value, packages):
    def is_ours(thing):
        return thing.__module__.partition(".")[0] in packages

    if inspect.isclass(value) and value.__qualname__ == name:
        bases = list(filter(is_ours, value.__mro__))
        yield name + (_spelled(value) if _has_constructor(value, bases) else "")
        members = {member for base in bases for member in vars(base)} | _fields(value)
        for member in sorted(filter(_is_public, members - {"model_config", "model_post_init"})):
            yield from _describe(f"{name}.{member}", getattr(value, member, None), packages)
    elif inspect.isroutine(value) and hasattr(value, "__module__") and is_ours(value):
        yield name + _spelled(value)
    else:
        yield name


def _has_constructor(cls, bases):
    """Leave out constructors that Python or a library defines, which change with its version."""
    if issubclass(cls, Enum) or getattr(cls, "_is_protocol", False):
        return False
    is_own = any({"__init__", "__new__"} & set(vars(base)) for base in bases)
    return is_own or hasattr(cls, "model_fields") or cls.__init__ is object.__init__


def _fields(cls):
    """Return the members that `getattr` may not find on the class itself."""
    names = {*getattr(cls, "model_fields", ()), *getattr(cls, "__members__", ())}
    if dataclasses.is_dataclass(cls):
        return {field.name for field in dataclasses.fields(cls)}
    if inspect.isclass(cls) and (issubclass(cls, dict) or getattr(cls, "_is_protocol", False)):
        return set(getattr(cls, "__annotations__", ()))
    return names


def _parameters(function):
    """Return the parameters under their released names, where the alias table accepts those."""
    called = function.__init__ if inspect.isclass(function) else function
    old_names = {new: old for old, new in getattr(called, "released_keywords", {}).items()}
    parameters = [
        parameter.replace(name=old_names.get(name, name))
        for name, parameter in inspect.signature(function).parameters.items()
    ]
    return parameters[1:] if parameters and parameters[0].name == "self" else parameters


def _spelled(function):
    plain = [
        parameter.replace(
            annotation=Parameter.empty,
            default=Parameter.empty if parameter.default is Parameter.empty else ...,
        )
        for parameter in _parameters(function)
    ]
    return str(inspect.Signature(plain)).replace("Ellipsis", "")


def _check(module, name, parameters):
    *outer, last = name.split(".")
    owner = module
    for part in outer:
        owner = getattr(owner, part, ABSENT)
    if owner is ABSENT:
        return []  # The class has a line of its own.
    value = getattr(owner, last, ABSENT)
    if value is ABSENT:
        return [] if outer and last in _fields(owner) else ["is gone"]
    if parameters is None:
        return []
    if not callable(value):
        return ["can no longer be called"]
    return list(_check_call(parameters.split(", ") if parameters else [], _parameters(value)))


def _check_call(released, current):
    """Yield each reason that a call written for the released parameters may not bind."""
    stars = {STARS[parameter.kind] for parameter in current if parameter.kind in STARS}
    named = {parameter.name: parameter for parameter in current if parameter.kind not in STARS}
    order = [parameter.name for parameter in current if parameter.kind in POSITIONAL]
    words = [word for word in released if word != "/"]
    by_position = True
    for position, word in enumerate(words):
        name = word.strip("*=")
        if word.startswith("*"):
            by_position = False
            if name and word.removesuffix(name) not in stars:
                yield f"parameter {word} is gone"
        elif name not in named:
            yield f"parameter {name} is gone"
        elif by_position and order[position : position + 1] != [name]:
            yield f"parameter {name} is no longer at position {position + 1}"
        elif named[name].kind is Parameter.POSITIONAL_ONLY and "/" not in released[position:]:
            yield f"parameter {name} can no longer be given by name"
    for name, parameter in named.items():
        if parameter.default is Parameter.empty and name not in words:
            yield f"parameter {name} needs a default"
