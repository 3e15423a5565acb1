"""From Python's options to the ABI's fields, in which zero selects the default."""

import operator
from collections.abc import Mapping
from typing import Any

from ._errors import ArgumentError
from ._plugin import constants


class Names(dict[str, int]):
    """The values of an enum, by the names that an option takes."""

    def __init__(self, option: str, prefix: str) -> None:
        super().__init__(
            (name.removeprefix(prefix).lower(), value)
            for name, value in sorted(vars(constants).items(), key=operator.itemgetter(1))
            if name.startswith(prefix)
        )
        self.option = option
        self.by_value: Mapping[int, Any] = {value: name for name, value in self.items()}

    def __missing__(self, name: str) -> int:
        raise ArgumentError(f"{self.option} must be one of {', '.join(self)}, not {name!r}")


MAX_U64 = 2**64 - 1

DEVICES = Names("device", "DEVICE_")
MEMORIES = Names("memory", "MEMORY_")
SIMDS = Names("max_simd", "SIMD_")
WEIGHTINGS = Names("weighting", "WEIGHTING_")


def positive(name: str, value: float | None) -> float:
    """A zero must not pass, or it would silently become the default."""
    if value is None:
        return 0
    try:
        if value > 0:
            return value
    except TypeError:
        raise TypeError(f"{name} must be a number, not {value!r}") from None
    raise ArgumentError(f"{name} is {value}, but must be positive")


def whole_number(name: str, value: int | None, bits: int = 32) -> int:
    """As `positive`."""
    return 0 if value is None else unsigned(name, value, (1 << bits) - 1, 1)


def unsigned(name: str, value: int, most: int = 2**32 - 1, least: int = 0) -> int:
    """A float will do if it is whole, as 1e9 is."""
    try:
        if least <= value <= most:
            if type(value) is int:
                return value
            if value == int(value):
                return int(value)
    except TypeError:
        raise TypeError(f"{name} must be a number, not {value!r}") from None
    raise ArgumentError(f"{name} is {value}, but must be a whole number from {least} to {most}")


def least_range(value: float | None) -> float:
    """Zero means no limit here, for which the ABI has only a tiny one."""
    return 0 if value is None else value or 1e-9
