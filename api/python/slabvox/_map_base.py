"""The state of a map that its groups of methods share."""

import gc
import threading
import time
import weakref
from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar

from ._arrays import Memory
from ._channels import ChannelNames, ChannelSet
from ._errors import ArgumentError, fail, warn
from ._fields import OUTPUT, Choice, Field
from ._native import Call, Result
from ._plugin import CData, address_of, constants, core
from ._resource import Resource
from ._results import Triple, new_tuple

_Outputs = TypeVar("_Outputs", bound=tuple[Any, ...])
_Plan: TypeAlias = tuple[tuple[int, ...], tuple[Choice, ...]]  # of outputs: places and elements

# Frames are checked before the plugin forgets them, but long after they were fused, so that
# checking never waits for the device.
CHECK_AFTER = constants.TICKET_HISTORY * 3 // 4
CHECK_BEHIND = constants.MAX_BATCH_FRAMES * 2

_POLL_SECONDS = 0.001


class MapBase(Resource):
    _table = core
    _voxel: float
    _origin: Triple
    _is_offset: bool
    _has_color: bool
    _channels: ChannelSet

    def __init__(self) -> None:
        self._latest = 0  # ticket
        self._checked = 0  # the user has been told of all trouble up to this ticket
        self._told: set[int] = set()  # and of that of these later ones
        self._has_refused = False  # since the plugin's last flush
        self._lent: dict[int, object] = {}  # arrays, by ticket
        self._raw_views: dict[weakref.ref[Result], int | None] = {}  # the thread in its block
        self._waiting_changes = 0
        self._output_plans: dict[tuple[type, tuple[str, ...] | None], _Plan] = {}
        self._wait_address = address_of(core.wait)

    # ---- Queued frames ----

    def _troubles(self, last: int) -> dict[int, tuple[int, str]]:
        """The status and the message of each frame that has one."""
        found = {}
        ticket = self._checked
        while ticket < last:
            ticket, status, text, _, _, _ = self._handle.wait(self._wait_address, ticket + 1, last)
            if text:
                found[ticket] = status, text
        return found

    def _check(self, last: int) -> None:
        """Tells of the refusals and warnings of the frames up to a ticket, each once.

        Threads may overlap here without a lock: the first to finish does the telling.
        """
        troubles = self._troubles(last)
        earlier = self._checked
        if earlier < last:
            self._checked = last
        if self._lent:
            self._return_lent(last)
        if troubles:
            news = {t: it for t, it in troubles.items() if t > earlier and t not in self._told}
            self._told -= troubles.keys()
            self._tell(news)

    def _return_lent(self, last: int) -> None:
        for ticket in list(self._lent):
            if 0 < ticket <= last:
                self._lent.pop(ticket, None)

    def _tell(self, troubles: dict[int, tuple[int, str]]) -> None:
        def summary(tickets: list[int]) -> str:
            more = f" and {len(tickets) - 1} more" if len(tickets) > 1 else ""
            return f"frame {tickets[0]}{more}: {troubles[tickets[0]][1]}"

        warned = [ticket for ticket, (status, _) in troubles.items() if not status]
        refused = [ticket for ticket, (status, _) in troubles.items() if status]
        try:
            if warned:
                warn(summary(warned))
        finally:
            if refused:
                self._has_refused = True
                fail(troubles[refused[0]][0], summary(refused))

    def _reading(self) -> Call:
        """Begins a call whose outcome depends on the queued frames."""
        if self._checked < self._latest:
            self._check(self._latest)
        return self._handle.call()

    def _changing(self) -> Call:
        if self._raw_views:
            self._await_raw_views()
        return self._reading()

    # ---- Raw views ----

    def _await_raw_views(self) -> None:
        """The plugin would wait too, but deaf to Ctrl-C, and even for arrays that nobody drops."""
        self._waiting_changes += 1
        try:
            while threads := list(self._raw_views.values()):
                if threading.get_ident() in threads:
                    return  # for the plugin to refuse
                if None in threads:
                    gc.collect()
                    if None in list(self._raw_views.values()):
                        raise ArgumentError(
                            "an array of a raw view is still referenced; delete it before changing "
                            "the map"
                        )
                time.sleep(_POLL_SECONDS)
        finally:
            self._waiting_changes -= 1

    def _let_changes_go_first(self) -> None:
        while self._waiting_changes and threading.get_ident() not in list(self._raw_views.values()):
            time.sleep(_POLL_SECONDS)

    # ---- Outputs ----

    def _new_outputs(
        self,
        kind: type[_Outputs],
        members: tuple[Field, ...],
        shape: tuple[int, ...],
        fields: str | Iterable[str] | None,
        channels: ChannelNames,
        memory: Memory,
    ) -> _Outputs:
        """`kind` is a named tuple of the members and, if it has them, the channels."""
        names = fields if fields is None else (fields,) if isinstance(fields, str) else (*fields,)
        if (plan := self._output_plans.get((kind, names))) is None:
            plan = self._output_plans[kind, names] = self._plan_outputs(members, names)
        places, elements = plan
        chosen = self._channels.select(channels) if channels else ()
        if chosen:
            elements = (*elements, *map(self._channels.output_element, chosen))
        arrays = iter(self._allocate(shape, elements, memory))
        made: list[Any] = [None] * len(members)
        for place in places:
            made[place] = next(arrays)
        if hasattr(kind, "channels"):
            made.append({self._channels.channels[i].name: next(arrays) for i in chosen})
        return new_tuple(kind, made)

    def _plan_outputs(self, members: tuple[Field, ...], names: tuple[str, ...] | None) -> _Plan:
        known = [member.name for member in members]
        if names is None:
            names = tuple(name for name in known if name != "color" or self._has_color)
        elif unknown := [name for name in names if name not in known]:
            raise ArgumentError(f"fields has {unknown[0]!r}, but takes {', '.join(known)}")
        places = tuple(map(known.index, names))
        return places, tuple(members[place].choices[0] for place in places)

    def _fill_outputs(
        self,
        call: Call,
        struct: CData,
        members: tuple[Field, ...],
        out: tuple[Any, ...],
        shape: tuple[int, ...],
    ) -> None:
        call.fill_each(struct, members, out, shape)
        if len(out) > len(members) and out[-1]:
            struct.channels = self._channels.fill(call, out[-1], OUTPUT, shape)
