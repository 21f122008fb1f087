"""Access to what RootPart keeps in a .blend. The `*_records` modules declare the fields."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from bpy.types import ID

from ...core.cframe import CFrame
from ...core.errors import RootPartError
from .block_records import (
    ActionData,
    BoneData,
    CollectionData,
    FileHolder,
    Imported,
    Invertible,
    MeshData,
    SceneData,
    TextData,
    Versioned,
)
from .object_records import (
    AllRoles,
    ArmatureData,
    AttachmentRecord,
    HandleData,
    JointRecord,
    ObjectData,
    PartData,
    PivotData,
    RigidBodyConstraintData,
)

#: Raise this, and add a migration, whenever a stored field changes its name or meaning.
FORMAT_VERSION = 2

_stored = attrgetter("rootpart")

# The stored data of a data-block or a pose bone, in each role.
object_data: Callable[[Any], ObjectData] = _stored
part_data: Callable[[Any], PartData] = _stored
pivot_data: Callable[[Any], PivotData] = _stored
armature_data: Callable[[Any], ArmatureData] = _stored
rigid_body_constraint_data: Callable[[Any], RigidBodyConstraintData] = _stored
handle_data: Callable[[Any], HandleData] = _stored
bone_data: Callable[[Any], BoneData] = _stored
mesh_data: Callable[[Any], MeshData] = _stored
scene_data: Callable[[Any], SceneData] = _stored
collection_data: Callable[[Any], CollectionData] = _stored
action_data: Callable[[Any], ActionData] = _stored
text_data: Callable[[Any], TextData] = _stored
any_role_data: Callable[[Any], AllRoles] = _stored
# What is alike in several kinds of data-block.
version_data: Callable[[Any], Versioned] = _stored
import_data: Callable[[Any], Imported] = _stored
files_data: Callable[[Any], FileHolder] = _stored
inversion_data: Callable[[Any], Invertible] = _stored


def cframe_in(field: Sequence[float]) -> CFrame:
    return tuple.__new__(CFrame, field[:])


def source_in(data: Imported | JointRecord | AttachmentRecord) -> int | None:
    """The instance, in an imported file, that something was made from."""
    return source if (source := data.source) >= 0 else None


def document_in(data: Imported) -> int | None:
    """A number for the imported file that a part or collection came from."""
    return data.file or (int(text.session_uid) if (text := data.document) else None)


def is_editable(block: ID) -> bool:
    """False for linked data and library overrides, which are analysed but never changed."""
    return block.library is None and block.override_library is None


def check_versions(blocks: Iterable[ID]) -> None:
    """Refuse to go on if a newer release has stored anything on one of these."""
    for block in blocks:
        if (version := version_data(block).version) > FORMAT_VERSION:
            raise RootPartError(
                f"{block.name} was saved by a newer RootPart (data format {version}); "
                "update the add-on"
            )
