"""What Studio's 3D Importer takes, and the names that mean something to it. All is documented."""

from __future__ import annotations

import re

#: A mesh also has one material at most.
MAX_TRIANGLES = 20_000
#: The most bones that may move one vertex.
MAX_INFLUENCES = 4

MESH_SUFFIX = "_Geo"
CAGE_SUFFIXES = ("_InnerCage", "_OuterCage")
#: A mesh so named becomes an Attachment, if the file has a cage.
ATTACHMENT_SUFFIX = "_Att"

#: The head's custom property that names the bone above all face bones.
ROOT_FACE_JOINT = "RootFaceJoint"
_FACE_POSE = re.compile(r"Frame(\d{1,4})")


def face_frame(name: str) -> int | None:
    """The frame whose pose a head's custom property names, if it is such a property."""
    match = _FACE_POSE.fullmatch(name)
    return int(match[1]) if match else None


def is_face_property(name: str) -> bool:
    return name == ROOT_FACE_JOINT or face_frame(name) is not None
