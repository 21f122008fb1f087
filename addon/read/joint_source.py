"""The tie between a joint of the model and the thing in the scene that it was read from."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from ...core.model.instances import Joint

#: RECORD is our own. The rest are Blender's, and are also stored in the records that replace them.
Origin = Literal["RECORD", "PARENT", "CONSTRAINT", "RIGID_BODY", "EMPTY", "BONE", "INSTANCE"]

#: What Sync can replace with a record, and Restore can bring back.
REPLACEABLE = ("PARENT", "CONSTRAINT", "RIGID_BODY")


class JointSource(NamedTuple):
    joint: Joint
    origin: Origin
    #: Its place in creation order. Joints of one number go by origin, then by position.
    order: int
    #: The part whose object has the record, the parent or the constraint.
    holder: int
    #: A record's position in its object's list. Only a RECORD has one.
    slot: int = -1
    #: What the joint comes through, by origin. CONSTRAINT: the constraint's name. RIGID_BODY: the
    #: constraint's object. EMPTY: the animated Empty. BONE: a built armature, or else None.
    via: Any = None
    #: The node of the pivot that gives a motor its pose.
    pivot: int | None = None
    #: Hand edits have outdated the record.
    is_outdated: bool = False
    #: Hand edits have changed its C0 or C1.
    is_reframed: bool = False
    #: What the record was itself made from.
    made_from: Origin = "RECORD"

    def sort_key(self) -> tuple[int, int, int]:
        """The same for a native joint and for the record that replaces it."""
        origin = self.made_from if self.origin == "RECORD" else self.origin
        return (self.order, _PRECEDENCE.index(origin), self.holder)


#: The order of joints that share a creation number.
_PRECEDENCE = ("PARENT", "EMPTY", "BONE", "CONSTRAINT", "RIGID_BODY", "RECORD", "INSTANCE")
