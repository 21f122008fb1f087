"""A transaction that fails leaves the stored data as it was, wherever that is kept."""

import bpy
import pytest
from scenes import box

from rootpart.addon.data.block_records import BoneData
from rootpart.addon.data.object_records import AttachmentRecord, JointRecord
from rootpart.addon.data.transaction import trial

pytestmark = pytest.mark.usefixtures("scene")


def test_a_field_of_a_listed_record_is_rolled_back_though_the_list_changed():
    data = box("A").rootpart
    for order in (1, 2):
        data.joints.add().order = order
    data.attachments.add().source = 7
    with trial() as changes:
        changes.store(data.joints[1], JointRecord.order, 5)
        changes.store(data.attachments[0], AttachmentRecord.source, 8)
        changes.writable(data).joints.remove(0)
        changes.store(data.joints[0], JointRecord.order, 6)
        assert [record.order for record in data.joints] == [6]
    assert [record.order for record in data.joints] == [1, 2]
    assert data.attachments[0].source == 7


def test_the_record_of_a_pose_bone_is_rolled_back():
    bpy.ops.object.armature_add(enter_editmode=True)
    bpy.ops.armature.bone_primitive_add()
    bpy.ops.object.mode_set(mode="OBJECT")
    armature = bpy.context.object
    first, second = (bone.rootpart for bone in armature.pose.bones)
    second.twist = 3
    with trial() as changes:
        changes.writable(armature.rootpart).is_built = True
        changes.store(second, BoneData.twist, 4)
        changes.writable(first).roblox_name = "Jaw"
        assert second.twist == 4
    assert (first.roblox_name, first.twist, second.twist) == ("", 0, 3)
    assert not armature.rootpart.is_built
