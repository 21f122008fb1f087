"""When Sync may leave a part alone, and when an operator may refuse, told from the scene itself.

This is an oracle for the random scenes: it knows nothing of how Sync plans or operators decide.
"""

import re

import bpy
import networkx
import numpy as np
import scenes


def _ties():
    """A graph of the objects, with an edge for each parent, constraint and joint."""
    graph = networkx.Graph()
    for obj in bpy.context.scene.objects:
        others = [obj, obj.parent, *(constraint.target for constraint in obj.constraints)]
        others += [record.part0 for record in obj.rootpart.joints]
        if constraint := obj.rigid_body_constraint:
            others += [constraint.object1, constraint.object2]
        graph.add_edges_from((obj, other) for other in others if other)
    return graph


def _has_users_keys(obj):
    """Keys on a pivot or on a built armature are a motor's, and Sync can always keep those."""
    is_ours = obj.rootpart.role != "NONE" or obj.rootpart.is_built
    return not is_ours and bool(obj.animation_data and obj.animation_data.action)


def _is_sheared(obj):
    axes = np.array(obj.matrix_world.to_3x3().normalized())
    return not np.allclose(axes.T @ axes, np.eye(3), atol=1e-5)


def refusable():
    """The names of all that is tied to the user's own keys, or to a root that needs its parent."""
    tree = scenes.tree()

    def is_obstacle(obj):
        return _has_users_keys(obj) or (tree.get(obj.name, "") is None and _is_sheared(obj))

    groups = networkx.connected_components(_ties())
    return {obj.name for group in groups if any(map(is_obstacle, group)) for obj in group}


def kept_parents():
    """Each root that the user parented to a part of another assembly, with that parent."""
    tree = scenes.tree()
    return {
        obj: obj.parent
        for obj in scenes.meshes()
        if tree[obj.name] is None and obj.parent != obj.rootpart.link
        if (above := scenes.part_above(obj)) and above.name not in _assembly(obj.name)
    }


def _assembly(name):
    """The names of the parts that are rigidly joined to one."""
    tree = scenes.tree()
    graph = networkx.Graph((part, above or part) for part, above in tree.items())
    return networkx.node_connected_component(graph, name)


def _active():
    obj = bpy.context.view_layer.objects.active
    return (obj.rootpart.handle_of or obj).name


def _has_no_joint(name):
    return not any(name in (part0, part1) for _, part0, part1, _ in scenes.joints())


def _has_no_motor(name):
    assembly = _assembly(name)
    return not any(
        class_name == "Motor6D" and reason is None and part1 in assembly
        for class_name, _, part1, reason in scenes.joints()
    )


def _has_no_armature(name):
    assembly = _assembly(name)
    carriers = (scenes.part_above(obj) for obj in bpy.context.scene.objects if obj.pose)
    return not any(part and part.name in assembly for part in carriers)


def _anchors_the_active_part(name):
    return name in _assembly(_active()) - {_active()} and scenes.named(name).rootpart.anchored


def _keeps_users_parent(name):
    obj = scenes.named(name)
    has_users_empty = (
        obj.parent and obj.parent.type == "EMPTY" and obj.parent.rootpart.role == "NONE"
    )
    return has_users_empty or obj in kept_parents() or name in refusable()


def _has_no_twins():
    return not any(re.search(r"Left|Right|\.[LR]\b", obj.name) for obj in scenes.meshes())


#: The words of each refusal, and the test of whether it is true of the names in them.
_REFUSALS = {
    r"(.+) has no joint": _has_no_joint,
    r"The assembly of (.+) has no active motor": _has_no_motor,
    r"The assembly of (.+) has no built armature": _has_no_armature,
    r"(.+) is anchored, so it stays the root": _anchors_the_active_part,
    r"No selected part has a joint and a twin": _has_no_twins,
    r"(.+)\.\w+ comes from .+ that Sync leaves alone": _keeps_users_parent,
    r"Sync leaves this assembly alone": lambda: _active() in refusable(),
}


def is_true(message):
    """Whether an operator's error is a refusal that the scene bears out."""
    return any(
        (match := re.match(f"Error: {words}", message)) and holds(*match.groups())
        for words, holds in _REFUSALS.items()
    )
