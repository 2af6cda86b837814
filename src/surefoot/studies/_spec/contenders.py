"""The ways in which a study may name its controllers, and the checks on them."""

import json
from collections.abc import Container
from pathlib import Path
from typing import Any

from surefoot._arguments import unknown_name
from surefoot.errors import InputError
from surefoot.policies import names_policy
from surefoot.studies._spec.controllers import BUILT_IN, Factory, split_name
from surefoot.studies._spec.declarations import Declarations


def normalise(definition: dict[str, Any]) -> dict[str, Factory]:
    """Make `controller` a list of labelled tables. Functions are taken out, by label."""
    given = definition.get("controller", "walker")
    tables, functions = [], {}
    for each in given if isinstance(given, list) else [given]:
        table = each if isinstance(each, dict) else {"use": each}
        use = table.get("use")
        if hasattr(use, "step") and not isinstance(use, type):
            raise InputError("each trial needs a new controller: give a function that makes one")
        if callable(use):
            table["use"] = _name_of(use)
        if isinstance(table.get("use"), str) and table.get("label", "") == "":
            table["label"] = table["use"].removeprefix("__main__:")
        if callable(use):
            functions[str(table["label"])] = use
        tables.append(table)
    definition["controller"] = tables
    return functions


def _name_of(function: Any) -> str:
    function = getattr(function, "func", function)  # that of a functools.partial
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def check(declared: Declarations, functions: Container[str], folder: Path) -> list[str]:
    """Returns those of their names that are the paths of policies."""
    labels, policies = [each.label for each in declared.controller], []
    for each in declared.controller:
        if (
            each.label not in functions
            and each.use not in BUILT_IN
            and names_policy(each.use, folder)
        ):
            policies.append(each.use)
        else:
            split_name(each.use)
        if labels.count(each.label) > 1:
            raise InputError(f"two controllers have the label {each.label!r}: give each its own")
        others = [label for label in labels if label != each.label]
        if each.retuned_from is not None and each.retuned_from not in others:
            raise unknown_name("label in controller.retuned_from", each.retuned_from, others)
        if (each.retuned_from is None) != (not each.tuning):
            raise InputError(
                f"the retuned controller {each.label!r} needs both `retuned_from`, the label of "
                "the original, and `tuning`, which says how it was retuned"
            )
        _require_storable("controller.options", each.options)
    for call in declared.call:
        _require_storable("call.arguments", call.arguments)
    return list(dict.fromkeys(policies))


def _require_storable(key: str, values: dict[str, Any]) -> None:
    try:
        json.dumps(values, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError(
            f"{key} are stored with the study, so they may hold only finite numbers, text, "
            "booleans, lists and tables. For anything else, write a function that makes the "
            "controller"
        ) from None
