"""A map's surface: whole, as points, or in pieces."""

from collections.abc import Callable, Iterator
from functools import cached_property
from types import TracebackType
from typing import NamedTuple, NoReturn, TypeAlias

import numpy as np

from ._abi import ffi
from ._arrays import Memory
from ._channels import ChannelNames, ChannelSet, describe_channel
from ._errors import ArgumentError, Error
from ._fields import F32X3, KEY, RGB, Array, Choice, choice
from ._files import call_files, files
from ._map_base import MapBase
from ._native import Call, Result, call_without_handle, view, view_of
from ._options import MAX_U64, MEMORIES, unsigned, whole_number
from ._plugin import (
    CData,
    Layout,
    PathLike,
    address_of,
    constants,
    layout,
    offset_of,
    path_bytes,
    tables,
)
from ._results import Triple

_TRIANGLE = choice("U32X3", np.uint32, 3)
_MESH_DESC = layout("svx_mesh_desc")
_MESH = layout("const svx_mesh *")
_PIECES_DESC = layout("svx_pieces_desc")
_PIECES = layout("const svx_pieces *")
_TAKE_PART = ffi.typeof("svx_pieces_fn")


# What a surface has besides geometry: colour, the map's channels, and the chosen ones of those.
_Content: TypeAlias = tuple[bool, ChannelSet, list[int]]


class Surface:
    """Read-only arrays, made on first use, that stay valid after the map has changed or closed."""

    _struct = "svx_mesh"

    def __init__(self, owner: Result, given: CData, content: _Content) -> None:
        self._owner, self._given, self._content = owner, given, content

    def _array(self, element: Choice, *member: str | int) -> Array:
        return view_of(self._owner, offset_of(self._struct, *member), element)

    def _require_host(self, message: str) -> None:
        if self._given.positions.memory == constants.MEMORY_DEVICE:
            raise ArgumentError(message)

    @cached_property
    def origin(self) -> Triple:
        x, y, z = self._given.origin
        return x, y, z

    @cached_property
    def offsets(self) -> Array:
        """float32 (n, 3): the vertices in metres from `origin`. Never a copy."""
        return self._array(F32X3, "positions")

    @cached_property
    def positions(self) -> Array:
        """The vertices in the world: `offsets` itself, or float64 if the map has an origin."""
        if not any(self.origin):
            return self.offsets
        self._require_host("on the GPU, a map with an origin gives `offsets` from `origin` only")
        in_world = np.add(self.offsets, self.origin, dtype=np.float64)
        in_world.flags.writeable = False
        return in_world

    @cached_property
    def normals(self) -> Array:
        """float32 (n, 3), towards free space."""
        return self._array(F32X3, "normals")

    @cached_property
    def colors(self) -> Array:
        """uint8 (n, 3); None in a map without colour."""
        return self._array(RGB, "colors") if self._content[0] else None

    @cached_property
    def triangles(self) -> Array:
        """uint32 (m, 3), counter-clockwise seen from free space."""
        return self._array(_TRIANGLE, "triangles")

    @cached_property
    def channels(self) -> dict[str, Array]:
        _, known, chosen = self._content
        return {
            known.channels[i].name: self._array(known.output_element(i), "channels", i)
            for i in chosen
        }

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied, but its arrays can")

    def __repr__(self) -> str:
        vertices, triangles = self._given.positions.count, self._given.triangles.count
        return f"<{type(self).__name__} of {vertices} vertices and {triangles} triangles>"


class Mesh(Surface):
    _write_flags = 0

    def save(self, path: PathLike) -> None:
        """Writes a .ply file, which takes the channels too, or a .glb file."""
        self._require_host('a mesh in GPU memory cannot be saved; ask for memory="host"')
        _, known, chosen = self._content
        mesh = ffi.new("svx_mesh *", self._given[0])
        described = ffi.new("svx_channel[]", len(chosen))
        for place, index in enumerate(chosen):
            mesh.channels[place] = self._given.channels[index]
            describe_channel(known.channels[index], described[place])
        arguments = path_bytes(path), mesh, described, len(chosen), self._write_flags
        call_files(call_without_handle().run, files().svx_mesh_write, *arguments)


class Points(Mesh):
    """A mesh's vertices without its triangles."""

    _write_flags = constants.MESH_AS_POINTS


class Piece(NamedTuple):
    """The surface within one block, with vertices of its own."""

    key: tuple[int, int, int]
    positions: Array
    normals: Array
    colors: Array
    triangles: Array
    channels: dict[str, Array]


class Pieces(Surface):
    """The surface of some blocks. Iterating gives each Piece; the arrays hold them all."""

    _struct = "svx_pieces"

    @property
    def revision(self) -> int:
        """`since` for the next call."""
        return int(self._given.revision)

    @property
    def reset(self) -> bool:
        """Whether to drop all pieces that you hold, as every piece is here."""
        return bool(self._given.reset)

    @cached_property
    def removed(self) -> Array:
        """The keys of the pieces to drop first."""
        return self._array(KEY, "removed")

    def _column(self, first_member: str, dtype: type, length: int) -> Array:
        pieces = self._given.pieces
        first = address_of(pieces.data) + offset_of("svx_piece", first_member)
        element, on_device = choice("ROW", dtype, length), pieces.memory == constants.MEMORY_DEVICE
        stride = ffi.sizeof("svx_piece")
        return view(self._owner, first, element, (pieces.count,), on_device, False, stride)

    @cached_property
    def keys(self) -> Array:
        return self._column("key", np.int32, 3)

    @cached_property
    def vertex_ranges(self) -> Array:
        """Each piece's first vertex, and how many it has."""
        return self._column("first_vertex", np.uint32, 2)

    @cached_property
    def triangle_ranges(self) -> Array:
        """Likewise. A triangle's indices count from its piece's first vertex."""
        return self._column("first_triangle", np.uint32, 2)

    def __len__(self) -> int:
        return int(self._given.pieces.count)

    def __iter__(self) -> Iterator[Piece]:
        self._require_host("pieces in GPU memory cannot be iterated; use their arrays")
        columns = self.keys.tolist(), self.vertex_ranges.tolist(), self.triangle_ranges.tolist()
        for key, (vertex, vertices), (triangle, triangles) in zip(*columns, strict=True):
            own = slice(vertex, vertex + vertices)
            yield Piece(
                tuple(key),
                self.positions[own],
                self.normals[own],
                None if self.colors is None else self.colors[own],
                self.triangles[triangle : triangle + triangles],
                {name: values[own] for name, values in self.channels.items()},
            )


class MapMeshes(MapBase):
    def _mesh_desc(
        self, call: Call, struct: Layout, min_weight: int, channels: ChannelNames, memory: Memory
    ) -> tuple[CData, _Content]:
        desc = call.struct(struct)
        desc.min_weight, desc.memory = unsigned("min_weight", min_weight), MEMORIES[memory]
        chosen = self._channels.select(channels) if channels else []
        if chosen:
            desc.channel_mask = sum(1 << index for index in chosen)
        return desc, (self._has_color, self._channels, chosen)

    def mesh(
        self, *, min_weight: int = 1, channels: ChannelNames = False, memory: Memory = "host"
    ) -> Mesh:
        """The surface of the voxels that have at least `min_weight`."""
        call = self._reading()
        desc, content = self._mesh_desc(call, _MESH_DESC, min_weight, channels, memory)
        given = call.struct(_MESH)
        return Mesh(call.take(tables.mesh.extract, desc, given), given[0], content)

    def points(
        self, *, min_weight: int = 1, channels: ChannelNames = False, memory: Memory = "host"
    ) -> Points:
        call = self._reading()
        desc, content = self._mesh_desc(call, _MESH_DESC, min_weight, channels, memory)
        given = call.struct(_MESH)
        return Points(call.take(tables.mesh.extract_points, desc, given), given[0], content)

    def pieces(
        self,
        since: int = 0,
        *,
        min_weight: int = 1,
        channels: ChannelNames = False,
        memory: Memory = "host",
    ) -> Pieces:
        """The pieces of the mesh that have changed since a revision."""
        call = self._reading()
        desc, content = self._mesh_desc(call, _PIECES_DESC, min_weight, channels, memory)
        desc.since = unsigned("since", since, MAX_U64)
        given = call.struct(_PIECES)
        return Pieces(call.take(tables.mesh.extract_pieces, desc, given), given[0], content)

    def stream_mesh(
        self,
        take: Callable[[Pieces, float], object],
        *,
        scratch_bytes: int | None = None,
        min_weight: int = 1,
        channels: ChannelNames = False,
        memory: Memory = "host",
    ) -> None:
        """Calls `take(part, progress)` with all pieces, in parts that need little memory.

        An exception from `take` ends the stream and is raised here.
        """
        call = self._reading()
        desc, content = self._mesh_desc(call, _PIECES_DESC, min_weight, channels, memory)
        desc.scratch_bytes = whole_number("scratch_bytes", scratch_bytes, 64)
        failures: list[BaseException] = []

        def take_part(_: CData, part: CData, progress: float) -> int:
            take(Pieces(self._handle.adopt(address_of(part)), part, content), progress)
            return 0

        def note_failure(_: type, failure: BaseException, trace: TracebackType | None) -> None:
            failures.append(failure.with_traceback(trace))

        callback = ffi.callback(_TAKE_PART, take_part, error=1, onerror=note_failure)
        try:
            call.run(tables.mesh.stream, desc, callback, ffi.NULL)
        except Error:
            if not failures:
                raise
        if failures:
            raise failures.pop()
