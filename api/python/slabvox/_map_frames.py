"""Frames going into a map, and out of it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ._abi import ffi
from ._errors import ArgumentError, InexactError, OutOfMemoryError, fail, warn
from ._fields import POSE, Array, whole
from ._inputs import (
    Cloud,
    CloudOptions,
    Frame,
    FrameOptions,
    Intrinsics,
    describe_cloud,
    describe_frame,
    describe_images,
    describe_input,
)
from ._map_base import CHECK_AFTER, CHECK_BEHIND, MapBase
from ._native import Call
from ._options import MAX_U64, Names, positive, unsigned
from ._plugin import PIN_ALL, PIN_NONE, U64, CData, constants, core, layout, tables
from ._results import Agreement, FrameReport, PixelCounts, Tracking, new_tuple, read_report

if TYPE_CHECKING:
    from typing_extensions import Unpack

MATRIX = layout("double", 16)
POSE_ARGUMENT = whole("pose", POSE)

_REPORT = layout("svx_frame_report")
_AGREEMENT = layout("svx_agreement")
_TRACK_DESC = layout("svx_track_desc")
_TRACKING = layout("svx_tracking")
_TRACK_STATES = Names("state", "TRACK_").by_value


class MapFrames(MapBase):
    def _queuing(self, lend: bool) -> Call:
        if self._latest - self._checked >= (2 * CHECK_BEHIND if self._lent else CHECK_AFTER):
            self._check(self._latest - CHECK_BEHIND)
        if self._raw_views:
            self._await_raw_views()
        return self._handle.call(PIN_ALL if lend else PIN_NONE)

    def _queue(self, call: Call, lend: bool, slot: CData, *arguments: CData) -> int:
        given = call.struct(U64)
        if lend:  # held from before the call, so that Ctrl-C cannot free them under the GPU
            self._lent[-id(call)] = call.held()
        try:
            call.run(slot, *arguments, given)
        finally:
            ticket: int = given[0]
            if ticket > self._latest:
                self._latest = ticket
            if lend:
                if ticket:
                    self._lent[ticket] = self._lent[-id(call)]
                del self._lent[-id(call)]
        if call.must_wait:
            self._handle.wait(self._wait_address, ticket, ticket)
        return ticket

    @overload
    def integrate(self, frame: Frame | Cloud, /, *, lend: bool = False) -> int: ...

    @overload
    def integrate(
        self,
        depth: Array,
        intrinsics: Intrinsics,
        pose: Array,
        color: Array = None,
        *,
        lend: bool = False,
        **options: Unpack[FrameOptions],
    ) -> int: ...

    def integrate(
        self,
        depth: Array,
        intrinsics: Intrinsics = None,
        pose: Array = None,
        color: Array = None,
        *,
        lend: bool = False,
        **options: Unpack[FrameOptions],
    ) -> int:
        """Queues a Frame or a Cloud, or the arguments of a Frame, and returns its ticket.

        The arrays may be reused on return. With `lend`, those in host memory must be pinned, and
        stay unchanged until `wait` or `flush` has covered the ticket.

        If the frame turns out to have no room or a wrong scale, the next call that depends on it
        raises or warns.
        """
        call = self._queuing(lend)
        slot = core.integrate
        if not isinstance(depth, (Frame, Cloud)):
            if intrinsics is None:
                raise TypeError(
                    f"intrinsics is missing, and the {type(depth).__name__} is no Frame or Cloud"
                )
            if options:
                frame = Frame(depth, intrinsics, pose, color, **options)
                described = describe_frame(call, frame, self._channels)
            else:
                described = describe_images(call, depth, intrinsics, pose, color)
        elif intrinsics is not None or pose is not None or color is not None or options:
            raise TypeError(
                "a Frame or a Cloud takes no further arguments; use dataclasses.replace"
            )
        elif isinstance(depth, Frame):
            described = describe_frame(call, depth, self._channels)
        else:
            described = describe_cloud(call, depth, self._channels)
            slot = tables.sensor.integrate_cloud
        return self._queue(call, lend, slot, described)

    def integrate_cloud(
        self,
        points: Array,
        pose: Array,
        color: Array = None,
        *,
        lend: bool = False,
        **options: Unpack[CloudOptions],
    ) -> int:
        """As `integrate`, with the arguments of a Cloud."""
        return self.integrate(Cloud(points, pose, color, **options), lend=lend)

    def fuse(self, frames: Iterable[Frame | Cloud], *, track: bool | None = None) -> list[Tracking]:
        """Integrates all frames, such as those of a Scan, and flushes.

        With `track`, which a Scan made with it implies, each frame is first tracked from the pose
        found last. What was found is returned, and lost frames are left out with a warning.
        """
        course: list[Tracking] = []
        pose = None
        is_tracked = getattr(frames, "track", False) if track is None else track
        for frame in frames:
            if not is_tracked:
                self.integrate(frame)
                continue
            guess: Any = frame if pose is None else dataclasses.replace(frame, pose=pose)
            course.append(self.track(guess, integrate=True))
            pose = pose if course[-1].state == "lost" else course[-1].pose
        self.flush()
        if lost := [index for index, found in enumerate(course) if found.state == "lost"]:
            warn(f"tracking lost {len(lost)} of {len(course)} frames, the first at index {lost[0]}")
        return course

    def wait(self, ticket: int) -> FrameReport:
        """Waits for one of the latest 1,024 frames, and raises if it was refused."""
        if type(ticket) is not int or ticket < 0:
            ticket = unsigned("ticket", ticket, MAX_U64)
        _, status, text, pixels, touched, new = self._handle.wait(
            self._wait_address, ticket, ticket
        )
        if status:
            if status in (constants.ERROR_MEMORY, constants.ERROR_INEXACT):
                self._has_refused = True
                self._note_told(ticket)
            fail(status, text)
        if self._lent:
            self._return_lent(ticket)
        if text:
            if self._note_told(ticket):
                warn(f"frame {ticket}: {text}")
        elif ticket == self._checked + 1:
            self._checked = ticket
        return new_tuple(FrameReport, (new_tuple(PixelCounts, pixels), touched, new, text))

    def _note_told(self, ticket: int) -> bool:
        """Whether it is news."""
        is_news = ticket > self._checked and ticket not in self._told
        if ticket == self._checked + 1:
            self._checked = ticket
        elif is_news:
            self._told.add(ticket)
        return is_news

    def flush(self) -> None:
        """Waits for all frames, and raises if one was refused."""
        latest, failure = self._latest, None
        try:
            self._handle.call().run(core.flush)
        except (OutOfMemoryError, InexactError) as error:
            failure = error
        try:
            if self._checked < latest:
                self._check(latest)
            if failure and not self._has_refused:  # else the user has heard of it
                raise failure
        finally:
            self._has_refused = False

    def remove(self, frame: Frame | Cloud, *, lend: bool = False) -> int:
        """As `integrate`, but takes out a frame that was fused just so."""
        call = self._queuing(lend)
        slot = tables.edit.remove_cloud if isinstance(frame, Cloud) else tables.edit.remove_frame
        return self._queue(call, lend, slot, describe_input(call, frame, self._channels))

    def repose(self, frame: Frame | Cloud, pose: Array) -> FrameReport:
        """Removes a frame and fuses it at another pose, or does neither."""
        call = self._changing()
        matrix, report = call.struct(MATRIX), call.struct(_REPORT)
        call.fill(matrix, POSE_ARGUMENT, pose)
        slot = tables.edit.repose_cloud if isinstance(frame, Cloud) else tables.edit.repose_frame
        call.read(slot, describe_input(call, frame, self._channels), matrix, report)
        outcome = read_report(report)
        if outcome.warning:
            warn(outcome.warning)
        return outcome

    def compare(self, frame: Frame | Cloud, *, min_weight: int = 1) -> Agreement:
        """How well a frame agrees with the map. It is not fused."""
        call = self._reading()
        found = call.struct(_AGREEMENT)
        sensor = tables.sensor
        slot = sensor.compare_cloud if isinstance(frame, Cloud) else sensor.compare_frame
        call.read(
            slot,
            describe_input(call, frame, self._channels),
            unsigned("min_weight", min_weight),
            found,
        )
        return Agreement(*(getattr(found, name) for name in Agreement._fields))

    def track(
        self,
        frame: Frame,
        *,
        integrate: bool = False,
        min_weight: int = 1,
        max_distance: float | None = None,
        min_inlier_share: float | None = None,
    ) -> Tracking:
        """Finds a frame's pose, from its own as a guess. Unless it is lost, can fuse it there."""
        if not isinstance(frame, Frame):
            raise ArgumentError(f"only a Frame can be tracked, not a {type(frame).__name__}")
        call = self._queuing(False) if integrate else self._reading()
        desc, found = call.struct(_TRACK_DESC), call.struct(_TRACKING)
        desc.min_weight = unsigned("min_weight", min_weight)
        desc.max_distance = positive("max_distance", max_distance)
        desc.min_inlier_share = positive("min_inlier_share", min_inlier_share)
        arguments = describe_frame(call, frame, self._channels), desc, found
        ticket = 0
        if integrate:
            ticket = self._queue(call, False, tables.tracker.track_and_integrate, *arguments)
        else:
            call.read(tables.tracker.track, *arguments)
        return Tracking(
            _TRACK_STATES[found.state],
            np.ndarray((4, 4), np.float64, bytearray(ffi.buffer(found.pose))),
            found.inlier_share,
            found.residual,
            found.free_directions,
            found.iterations,
            ticket or None,
        )
