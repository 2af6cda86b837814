"""What the tables of a study file share: strict keys, and errors that say what is allowed."""

import typing
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from surefoot._arguments import unknown_name
from surefoot.errors import InputError


class Table(BaseModel):
    """A table of a study file. It takes no unknown key, and converts no text to a number."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


T = TypeVar("T", bound=Table)


def real(default: Any, low: float, high: float, unit: str = "", *, stepped: bool = False) -> Any:
    """A number's field. A `stepped` one must be a whole number of physics steps."""
    allowed = f"a number from {low:g} to {high:g}" + (f" ({unit})" if unit else "")
    extra: dict[str, Any] = {"unit": unit, "continuous": not stepped}
    return Field(default, ge=low, le=high, description=allowed, json_schema_extra=extra)


def whole(default: Any, low: int, high: int) -> Any:
    return Field(default, ge=low, le=high, description=f"a whole number from {low} to {high}")


def vector(default: Any, unit: str) -> Any:
    allowed = f"three numbers [x, y, z] ({unit})"
    extra: dict[str, Any] = {"unit": unit, "vector": True}
    return Field(default, min_length=3, max_length=3, description=allowed, json_schema_extra=extra)


def trait(field: FieldInfo, name: str) -> Any:
    """The "unit" of a field, or whether it is "continuous" or a "vector"."""
    return field.json_schema_extra.get(name) if isinstance(field.json_schema_extra, dict) else None


def table_in(annotation: Any) -> type[Table] | None:
    """The table that a field holds, alone or in a list or mapping."""
    if isinstance(annotation, type) and issubclass(annotation, Table):
        return annotation
    return next(filter(None, map(table_in, typing.get_args(annotation))), None)


def parse(table: type[T], values: object, *, beside: type[Table] | None = None) -> T:
    """Check `values` against `table`. The keys of `beside` stand at the same level."""
    try:
        return table.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the cause to name.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise _explain(table, first, beside) from None


def _explain(root: type[Table], error: Mapping[str, Any], beside: type[Table] | None) -> InputError:
    table: type[Table] | None = root
    field, words = None, []
    for part in error["loc"]:
        if table is not None and part in table.model_fields:
            field = table.model_fields[part]
            table = table_in(field.annotation)
        words += [part] if isinstance(part, str) else []
    key = ".".join(words)
    if error["type"] == "extra_forbidden" and table is not None:
        return _unknown_key(root, table, words, beside)
    allowed = "a table" if field is None else field.description or _kind(field.annotation)
    if error["type"] == "missing":
        return InputError(f"{key} is missing: give {allowed}")
    return InputError(f"{key} must be {allowed}, not {repr(error['input'])[:80]}")


def _unknown_key(
    root: type[Table], table: type[Table], words: list[str], beside: type[Table] | None
) -> InputError:
    *within, name = words
    top = (beside.model_fields if beside else {}) | root.model_fields
    homes = [
        f"[{section}]"
        for section, field in top.items()
        if (inner := table_in(field.annotation)) and name in inner.model_fields
    ]
    homes += ["the top of the file, above every [table]"] if within and name in top else []
    place = f"key in [{'.'.join(within)}]" if within else "key"
    if homes:
        return InputError(f"misplaced {place} {name!r}: it belongs in {' or '.join(homes)}")
    return unknown_name(place, name, table.model_fields if within else top)


def _kind(annotation: Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return "one of " + ", ".join(f'"{each}"' for each in arguments)
    if origin in (typing.Union, UnionType):
        return " or ".join(_kind(each) for each in arguments if each is not NoneType)
    if origin is list:
        return f"a list, each item {_kind(arguments[0])}"
    return {bool: "true or false", str: "text in quotes"}.get(annotation, "a table")
