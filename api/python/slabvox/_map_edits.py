"""Erasing, forgetting and merging."""

from collections.abc import Sequence

from ._abi import ffi
from ._fields import Array
from ._inputs import Box, describe_box, triple
from ._map_base import MapBase
from ._map_blocks import KEYS
from ._map_frames import MATRIX, POSE_ARGUMENT
from ._native import Call
from ._options import unsigned, whole_number
from ._plugin import ARRAY, U32, U64, CData, constants, layout, tables

_BALL = layout("svx_ball")


def _erase(call: Call, slot: CData, *arguments: object) -> int:
    erased = call.struct(U64)
    call.read(slot, *arguments, erased)
    return int(erased[0])


def _side(outside: bool) -> int:
    return int(constants.SIDE_OUTSIDE if outside else constants.SIDE_INSIDE)


class MapEdits(MapBase):
    def erase_blocks(self, keys: Array) -> int:
        """Returns how many were active, as do the other ways to erase."""
        call = self._changing()
        given = call.struct(ARRAY)
        call.fill(given, KEYS, keys)
        return _erase(call, tables.edit.erase_blocks, given)

    def erase_box(self, box: Box, *, outside: bool = False) -> int:
        """Erases the blocks that meet a box, or all others."""
        call = self._changing()
        return _erase(call, tables.edit.erase_box, describe_box(call, box), _side(outside))

    def erase_ball(
        self, center: Sequence[float] | Array, radius: float, *, outside: bool = False
    ) -> int:
        """Erases the blocks that meet a ball, or all others."""
        call = self._changing()
        ball = call.struct(_BALL)
        ball.center, ball.radius = triple(center, "center"), radius
        return _erase(call, tables.edit.erase_ball, ball, _side(outside))

    def prune(self, min_weight: int = 1) -> int:
        """Erases the blocks without surface. The mesh at that weight stays as it is."""
        return _erase(self._changing(), tables.edit.prune, unsigned("min_weight", min_weight))

    def clear(self) -> None:
        self._changing().run(tables.edit.clear)

    def decay(self, factor: float) -> None:
        """Multiplies every weight by a factor from 0 to 1, rounding down."""
        self._changing().run(tables.edit.decay, factor)

    def set_forgetting(self, *, max_weight: int | None, carve: bool) -> None:
        """Changes these two settings. None is no cap."""
        cap = whole_number("max_weight", max_weight)
        self._changing().run(tables.edit.set_forgetting, cap, bool(carve))

    def merge(self, source: "MapEdits", pose: Array = None) -> bool:
        """Adds another map, whose world `pose` takes to this one's. True if it was resampled."""
        if not isinstance(source, MapEdits):
            raise TypeError(f"source must be a Map, not {type(source).__name__}")
        source._reading()
        call = self._changing()
        matrix, resampled = ffi.NULL, call.struct(U32)
        if pose is not None:
            matrix = call.struct(MATRIX)
            call.fill(matrix, POSE_ARGUMENT, pose)
        call.run(tables.edit.merge, source._handle, matrix, resampled)
        return bool(resampled[0])
