"""From what a user names, in Python or in a study file, to the parts of a balancer."""

import copy
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from surefoot._arguments import unknown_name
from surefoot.balance._settings import BalanceSettings
from surefoot.balance.stabilisers import STABILISERS, Stabiliser
from surefoot.errors import InputError


def chosen_settings(given: BalanceSettings | Mapping[str, float] | None) -> BalanceSettings:
    if isinstance(given, BalanceSettings):
        return given
    if not isinstance(given, Mapping | None):
        raise InputError(f"settings must be a BalanceSettings or a mapping, not {given!r}")
    return _filled(BalanceSettings, "setting", given or {})


def chosen_stabiliser(given: str | Mapping[str, Any] | Stabiliser) -> Stabiliser:
    if isinstance(given, Stabiliser):
        return copy.deepcopy(given)
    if isinstance(given, type):
        raise InputError(f"stabiliser must be an instance: write {given.__name__}()")
    gains = dict(given) if isinstance(given, Mapping) else {"name": given}
    if "name" not in gains:
        raise InputError(f'a stabiliser\'s table needs a "name", such as "dcm", besides {gains}')
    name = gains.pop("name")
    if name not in tuple(STABILISERS):
        raise unknown_name("stabiliser", name, STABILISERS)
    return _filled(STABILISERS[name], f"gain of {name}", gains)


def _filled(dataclass: Any, kind: str, values: Mapping[str, Any]) -> Any:
    valid = [field.name for field in fields(dataclass)]
    for name in values:
        if name not in valid:
            raise unknown_name(kind, name, valid)
    return dataclass(**values)
