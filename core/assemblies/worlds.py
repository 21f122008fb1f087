"""Where joints work: in Workspace and in each WorldModel, and nowhere else."""

from __future__ import annotations

from ..model.classes import JOINT_INSTANCES
from ..model.instances import PLACE, Joint, Model

# A world is one of these, or the index of a WorldModel's container.
WORKSPACE = -1
STORAGE = -2


def container_worlds(model: Model, *, as_saved: bool = True) -> dict[int | None, int]:
    """The world of each container. Unless ``as_saved``, storage counts as Workspace."""
    worlds: dict[int | None, int] = {None: WORKSPACE}
    for index, container in enumerate(model.containers):
        if container.class_name == "WorldModel":
            worlds[index] = index
        elif container.class_name == "Workspace":
            worlds[index] = WORKSPACE
        elif container.class_name == PLACE and as_saved:
            worlds[index] = STORAGE
        else:
            worlds[index] = worlds[container.parent]
    return worlds


def joint_world(model: Model, worlds: dict[int | None, int], joint: Joint) -> int:
    """The world that ``joint`` acts in. JointsService stands in for Workspace."""
    world = worlds[joint.container]
    if world == STORAGE and joint.class_name in JOINT_INSTANCES:
        around = (model.containers[index] for index in model.ancestors(joint.container))
        if any(container.class_name == "JointsService" for container in around):
            return WORKSPACE
    return world
