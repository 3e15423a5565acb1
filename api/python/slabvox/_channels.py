"""Values of the user's own in every voxel."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ._errors import ArgumentError
from ._fields import IMAGE, INPUT, OUTPUT, U8, U16, Array, Choice, Extent, Field, choice
from ._native import Call
from ._options import whole_number
from ._plugin import CData, constants, layout, text_of

# All, none, one or some.
ChannelNames: TypeAlias = bool | str | Iterable[str]

_MOST = constants.MAX_CHANNELS
_ARRAYS = layout("svx_array", _MOST)
_VIEWS = {IMAGE: layout("svx_image", _MOST), INPUT: _ARRAYS, OUTPUT: _ARRAYS}


@dataclass(frozen=True)
class Channel:
    """A label if `range` is None. Else the mean of vectors of `size` numbers within that range."""

    name: str
    range: tuple[float, float] | None = None
    size: int = 1

    @classmethod
    def label(cls, name: str) -> "Channel":
        return cls(name)

    @classmethod
    def vector(cls, name: str, range: tuple[float, float], size: int = 1) -> "Channel":
        low, high = range
        return cls(name, (float(low), float(high)), size)


def describe_channel(channel: Channel, to: CData) -> None:
    if not isinstance(channel, Channel):
        raise TypeError(f"channels must be like Channel.label(name), not {channel!r}")
    name = channel.name.encode()
    if len(name) >= len(to.name) or b"\0" in name:
        raise ArgumentError(
            f"the channel name {channel.name!r} must be at most {len(to.name) - 1} letters, "
            "digits and _"
        )
    to.name = name
    if channel.range is None:
        to.kind = constants.CHANNEL_LABEL
        to.size = 0 if channel.size == 1 else channel.size
    else:
        to.kind = constants.CHANNEL_VECTOR
        to.size = whole_number("size", channel.size)
        to.min, to.max = channel.range


def read_channel(given: CData) -> Channel:
    if given.kind == constants.CHANNEL_LABEL:
        return Channel(text_of(given.name))
    return Channel(text_of(given.name), (given.min, given.max), given.size)


def _input_choices(channel: Channel) -> tuple[Choice, ...]:
    if channel.range is None:
        return U16, U8
    shape = () if channel.size == 1 else (channel.size,)
    return tuple(
        choice(name, dtype, *shape)
        for name, dtype in (("F32", np.float32), ("U16", np.uint16), ("U8", np.uint8))
    )


class _Indices(dict[str, int]):
    def __missing__(self, name: str) -> int:
        raise ArgumentError(f"the map has no channel {name!r}; it has {', '.join(self) or 'none'}")


class ChannelSet:
    """A map's channels, by name."""

    def __init__(self, channels: Iterable[Channel]) -> None:
        self.channels = tuple(channels)
        self._indices = _Indices((channel.name, i) for i, channel in enumerate(self.channels))
        self._fields = {
            form: [
                Field(f"channel {it.name}", i * views.nbytes // _MOST, form, _input_choices(it))
                for i, it in enumerate(self.channels)
            ]
            for form, views in _VIEWS.items()
        }

    def select(self, names: ChannelNames) -> list[int]:
        if isinstance(names, bool):
            return list(range(len(self.channels))) if names else []
        return sorted(
            {self._indices[name] for name in ([names] if isinstance(names, str) else names)}
        )

    def output_element(self, index: int) -> Choice:
        return self._fields[OUTPUT][index].choices[0]

    def fill(
        self, call: Call, arrays: Mapping[str, Array], form: int, wanted: Extent = -1
    ) -> CData:
        """The value of a field named `channels`."""
        views, fields = call.struct(_VIEWS[form]), self._fields[form]
        for name, array in arrays.items():
            call.fill(views, fields[self._indices[name]], array, wanted)
        return views
