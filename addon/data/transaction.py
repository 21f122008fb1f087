"""All or nothing: changes to the file that can be taken back if the work fails halfway.

Blender's undo does not help here. It is off in background mode, and a failed operator keeps
whatever it had already done.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Collection, Object, bpy_prop_array

from ...core.gc_pause import gc_paused
from . import last_transforms
from .fields import Field, Given, Record
from .stored import bone_data, version_data

Block = TypeVar("Block", bound=ID)
Stored = TypeVar("Stored", bound=Record)

_PARENTING = ("parent", "parent_type", "parent_bone", "matrix_parent_inverse")

_open: list[Transaction] = []


class Transaction:
    """Each method makes a change, or notes one, so that it can be taken back."""

    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []
        #: All the stored data of each data-block, as `writable` found it.
        self._data: dict[ID, dict[str, Any]] = {}
        #: Block, path to the record, field, and value before. Blender moves records in memory.
        self._fields: list[tuple[ID, str, str, Any]] = []
        #: The name of the pose bone that each record was last found on.
        self._bones: dict[Record, str] = {}
        self._parenting: dict[Object, tuple[Any, ...]] = {}
        self._made: set[ID] = set()
        self._doomed: set[ID] = set()
        self._touched: set[Any] = set()

    def made(self, block: Block) -> Block:
        """Note a new data-block. Nothing else that is done to it needs noting."""
        self._made.add(block)
        return block

    def made_all(self, blocks: Iterable[ID]) -> None:
        self._made.update(blocks)

    def touch(self, objects: Iterable[Object]) -> None:
        """Note the transforms that these end up with as their last ones. See `last_transforms`."""
        self._touched.update(objects)

    def remove(self, block: ID) -> None:
        """Delete a data-block once everything else has succeeded."""
        self._doomed.add(block)

    def writable(self, record: Stored) -> Stored:
        """``record``, once all the stored data of its data-block or pose bone has been noted."""
        if (block := record.id_data) in self._made:
            return record
        if _path_of(record) is None:
            bone, fields = self._bone_with(record), _copy(record)
            self._undo.append(lambda: _refill(bone_data(block.pose.bones[bone]), fields))
        elif block not in self._data:
            self._data[block] = _copy(version_data(block))
        return record

    def store(self, record: Record, field: Field[Any, Given], value: Given) -> None:
        """Set one field of any record. It is quicker than `writable`, since it notes nothing else.

        Adding a record to a list, or removing one, needs `writable`.
        """
        if (block := record.id_data) not in self._made:
            if (path := _path_of(record)) is None:
                self.writable(record)
            elif block not in self._data:
                old: Any = getattr(record, field.name)
                is_array = type(old) is bpy_prop_array
                self._fields.append((block, path, field.name, old[:] if is_array else old))
        setattr(record, field.name, value)

    def set_field(self, record: Record, field: Field[Any, Given], value: Given) -> None:
        """`store`, for a record that may be a pose bone's rather than a data-block's."""
        self.set(record, field.name, value)

    def set(self, owner: Any, name: str, value: Any) -> None:
        """Set a property of Blender's own."""
        if name in _PARENTING and isinstance(owner, Object) and owner.parent:
            self._note_parenting(owner)  # Or a later `parent` would note this value as the old one.
        old = getattr(owner, name)
        if hasattr(old, "__len__") and not isinstance(old, str):
            old = old.copy() if hasattr(old, "copy") else old[:]
        self._undo.append(lambda: setattr(owner, name, old))
        self._touched.add(getattr(owner, "id_data", None))
        setattr(owner, name, value)

    def parent(self, obj: Object, parent: Object | None, inverse: Any = None) -> None:
        """Give ``obj`` a plain parent and a parent inverse, or no parent."""
        self._note_parenting(obj)
        obj.parent = parent  # This resets the parent inverse, so that comes second.
        if obj.parent_type != "OBJECT":
            obj.parent_type = "OBJECT"
        if inverse is not None:
            obj.matrix_parent_inverse = inverse

    def link(self, obj: Object, collection: Collection) -> None:
        collection.objects.link(obj)
        if obj not in self._made:
            self._undo.append(lambda: collection.objects.unlink(obj))

    def unlink(self, obj: Object) -> None:
        """Take ``obj`` out of every collection."""
        for collection in obj.users_collection:
            collection.objects.unlink(obj)
            self._undo.append(lambda collection=collection: collection.objects.link(obj))  # type: ignore[misc]

    def on_failure(self, undo: Callable[[], object]) -> None:
        """Call ``undo`` on rolling back, for a change that no other method makes."""
        self._undo.append(undo)

    def _note_parenting(self, obj: Object) -> None:
        if obj not in self._parenting and obj not in self._made:
            self._parenting[obj] = (
                (old, obj.parent_type, obj.parent_bone, obj.matrix_parent_inverse.copy())
                if (old := obj.parent)
                else (None,)
            )

    def _bone_with(self, record: Record) -> str:
        bones = record.id_data.pose.bones
        bone = bones.get(self._bones.get(record, ""))
        if bone is None or bone_data(bone) != record:
            self._bones = {bone_data(bone): bone.name for bone in bones}
        return self._bones[record]

    def _commit(self) -> None:
        for block in self._touched.union(self._parenting, self._made) - self._doomed:
            if isinstance(block, Object):
                last_transforms.note(block)
        if self._doomed:
            bpy.data.batch_remove(self._doomed)

    def _roll_back(self) -> None:
        for undo in reversed(self._undo):
            undo()
        for obj in self._parenting:
            obj.parent = None  # Blender ignores a parent that would make a cycle.
        for obj, values in self._parenting.items():
            for name, value in zip(_PARENTING, values, strict=False):
                setattr(obj, name, value)
        for block, fields in self._data.items():
            _refill(version_data(block), fields)
        for block, path, name, value in reversed(self._fields):
            setattr(block.path_resolve(path), name, value)
        if self._made:
            bpy.data.batch_remove(self._made)


def is_open() -> bool:
    """Whether the add-on is in the middle of changing the file."""
    return bool(_open)


@contextmanager
def transaction() -> Iterator[Transaction]:
    """The open transaction, or else a new one that ends with the block."""
    if _open:
        yield _open[0]
        return
    with gc_paused():
        _open.append(changes := Transaction())
        try:
            yield changes
        except BaseException:
            changes._roll_back()
            raise
        else:
            changes._commit()
        finally:
            _open.clear()
            vars(changes).clear()  # Or the collector's next pass would walk all of its notes.


@contextmanager
def trial() -> Iterator[Transaction]:
    """A transaction that is rolled back when the block ends, whatever happens in it."""
    _open.insert(0, changes := Transaction())
    try:
        with gc_paused():
            yield changes
    finally:
        try:
            changes._roll_back()
            layer: Any = bpy.context.view_layer
            layer.update()
        finally:
            _open.remove(changes)


def _path_of(record: Any) -> str | None:
    """The way to a record from its data-block. Blender knows none to a pose bone's."""
    try:
        path: str = record.path_from_id()
    except ValueError:
        return None
    return None if path.startswith("pose.") else path


def _copy(record: Any) -> dict[str, Any]:
    return {key: _plain(value) for key, value in record.items()}


def _refill(record: Any, fields: dict[str, Any]) -> None:
    """Make ``fields``, from `_copy`, all that is set in a record."""
    for key in list(record.keys()):
        del record[key]
    for key, value in fields.items():
        if value != []:
            record[key] = value


def _plain(value: Any) -> Any:
    """An ID property as Python values, which outlive it."""
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list):
        return [entry.to_dict() for entry in value]
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return value.to_list() if hasattr(value, "to_list") else value
