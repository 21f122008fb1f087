"""What a rig made in Blender lacks: a Model, a PrimaryPart, and something to animate it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from ..assemblies.forest import Forest
from ..dom.document import SERVICES
from ..errors import RootPartError
from ..model.classes import MOTORS
from ..model.combine import excerpt
from ..model.instances import PLACE, Container, Model
from ..model.rig_names import ROOT_PART
from ..rigging import standard_rigs
from ..rigging.rig_index import RigIndex


def packaged(forest: Forest, name: str) -> Forest:
    """The same forest, over a model that has them. ``name`` is for a new Model."""
    model = _wrapped(forest, name)
    containers, rig_index = list(model.containers), RigIndex(model)
    for root in _animated(forest):
        holders = model.ancestors(model.parts[root].container)
        holder = next((index for index in holders if containers[index].class_name == "Model"), None)
        if (
            holder is not None
            and holder not in rig_index.rig_of
            and holder not in rig_index.gear_of
        ):
            containers[holder] = _rigged(containers[holder], forest, root)
    for root in sorted(
        forest.members,
        key=lambda root: (root not in rig_index.root_parts, -len(forest.members[root])),
    ):
        holder = model.parts[root].container
        if holder is not None and (container := containers[holder]).source is None:
            if container.primary_part is None and container.class_name == "Model":
                containers[holder] = container._replace(primary_part=root)
    return forest.over(replace(model, containers=containers))


def without_services(model: Model) -> Model:
    """Some of a place, fit for a model file: services become Folders, and Terrain is left out."""
    services = SERVICES | {PLACE}
    if services.isdisjoint(container.class_name for container in model.containers):
        return model
    model = excerpt(
        model, [index for index, part in enumerate(model.parts) if part.class_name != "Terrain"]
    )
    containers = [
        Container(container.name, "Folder", container.parent)
        if container.class_name in services
        else container
        for container in model.containers
    ]
    return replace(model, containers=containers)


def _animated(forest: Forest) -> list[int]:
    """The roots of assemblies that have a new motor."""
    pairs = zip(forest.model.joints, forest.reason, strict=True)
    motors = (joint for joint, why in pairs if joint.class_name in MOTORS and not why)
    return sorted({forest.root[joint.ends[0]] for joint in motors if joint.source is None})


def _wrapped(forest: Forest, name: str) -> Model:
    """Each new part that is in no container joins the one of its assembly, or else a new Model."""
    model = forest.model
    parts, containers = list(model.parts), list(model.containers)
    rigs = set(_animated(forest))
    new_models: dict[int | None, int | None] = {}
    for root, members in forest.members.items():
        loose = [
            part for part in members if parts[part].container is None and parts[part].source is None
        ]
        if not loose:
            continue
        # In an Accessory it would become massless.
        holders = (parts[part].container for part in members)
        container = next(
            (
                holder
                for holder in holders
                if holder is not None and holder not in model.accessory_containers
            ),
            None,
        )
        if container is None:
            key = root if root in rigs and len(rigs) > 1 else None
            if key not in new_models:
                new_models[key] = len(containers)
                containers.append(
                    Container(f"{name}{len(new_models)}" if len(new_models) > 1 else name)
                )
            container = new_models[key]
        for part in loose:
            parts[part] = parts[part]._replace(container=container)
    return replace(model, parts=parts, containers=containers)


def _rigged(container: Container, forest: Forest, root: int) -> Container:
    for kind in ("R15", "R6"):
        with suppress(RootPartError):
            body = standard_rigs.recognise(forest.model, kind, forest.members[root])
            if ROOT_PART in body.parts:
                height = standard_rigs.hip_height(forest.model, body)
                return container._replace(rig=kind, hip_height=height)
    return container if container.rig else container._replace(rig="Custom")
