"""An edit does to a scene what it does to a model."""

from typing import get_args

import bpy
import pytest
import scenes
from pytest import approx
from scenes import box, select

from rootpart.addon.rigging import apply_edits
from rootpart.core import CFrame, Joint
from rootpart.core.assemblies import pose
from rootpart.core.rigging import edits

pytestmark = pytest.mark.usefixtures("scene")

BODY, ARM, LOOSE = range(3)

#: For each kind, an edit of a model whose ARM is welded to its BODY.
EXAMPLES = {
    edits.RenamePart: lambda _: (ARM, "Leg"),
    edits.ResizePart: lambda _: (LOOSE, (1, 2, 3)),
    edits.SetAnchored: lambda _: (ARM, True),
    edits.SetMassless: lambda _: (BODY, True),
    edits.SetRootPriority: lambda _: (ARM, 7),
    edits.MoveParts: lambda _: ({LOOSE: CFrame(1, 2, 3)},),
    edits.SetJoint: lambda model: (0, pose.swapped(model.joints[0])),
    edits.AddJoint: lambda _: (Joint("Weld", BODY, LOOSE, CFrame(-4)),),
    edits.RemoveJoint: lambda _: (0,),
    edits.SetAttachment: lambda _: (0, CFrame(0, 1)),
    edits.SetGrip: lambda _: (0, CFrame(0, 0, 2)),
    edits.SetPrimaryPart: lambda _: (0, ARM),
}


def values(model):
    """All that an edit can change, as one flat list."""
    rows = [
        *(
            (p.name, p.anchored, p.massless, p.root_priority, *p.size, *p.cframe)
            for p in model.parts
        ),
        *((joint.part0, joint.part1, *joint.c0, *joint.c1) for joint in model.joints),
        *(attachment.cframe for attachment in model.attachments),
        *((container.primary_part, *container.grip) for container in model.containers),
    ]
    return [value for row in rows for value in row]


@pytest.mark.parametrize("kind", get_args(edits.Edit))
def test_scene_and_model_agree_after_each_kind_of_edit(kind):
    body, arm = box("A", 2), box("B", 1, (1.5, 0, 0))
    scenes.join(body, arm)
    box("C", 1, (-4, 0, 0))
    body.rootpart.attachments.add().name = "Point"
    tool = bpy.data.collections.new("Tool")
    tool.rootpart.class_name = "Tool"
    bpy.context.scene.collection.children.link(tool)
    tool.objects.link(arm)
    bpy.context.scene.collection.objects.unlink(arm)

    reading = scenes.reading()
    edit = kind(*EXAMPLES[kind](reading.model))
    expected = values(edits.apply(reading.model, [edit]))
    assert expected != approx(values(reading.model), abs=1e-5)
    apply_edits.apply(reading, [edit])
    assert values(scenes.reading().model) == approx(expected, abs=1e-5)


def test_copying_density_copies_that_it_is_custom():
    other, source = box("Other", 1, (3, 0, 0)), box("Source")
    source.rootpart.has_density, source.rootpart.density = True, 4
    select(other, source)
    bpy.ops.rootpart.copy_to_selected(field="density")
    assert (other.rootpart.has_density, other.rootpart.density) == (True, 4)


def test_mesh_with_a_proxy_no_longer_collides():
    select(mesh := box("Mesh"))
    bpy.ops.rootpart.add_proxy()
    assert not mesh.rootpart.can_collide
