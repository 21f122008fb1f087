"""What a material's nodes show, as far as one colour can say it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

#: The group nodes that have been entered, outermost first.
Groups = tuple[Any, ...]

_COLORS = ("Base Color", "Color")
#: What is plugged in here chooses among colours, and is not shown as one.
_SELECTORS = ("Fac", "Factor", "Vector")
_CLEAR = ("BSDF_TRANSPARENT", "HOLDOUT")
#: Links can form a loop, so no path is followed further than this.
MOST_STEPS = 256


class Shader(NamedTuple):
    node: Any
    groups: Groups
    #: How much of the output it gives.
    share: float

    def value(self, *names: str) -> Any:
        """The first of these inputs that it has. None if that varies over the surface."""
        sockets = (self.node.inputs.get(name) for name in names)
        socket = next(filter(None, sockets), None)
        return socket and constant(socket, self.groups)

    def image(self, *names: str) -> Any:
        """The nearest image that feeds any of these inputs, or stands in the shader's place."""
        sockets = (self.node.inputs.get(name) for name in names)
        steps = _upstream([(socket, self.groups) for socket in sockets if socket])
        nodes = [self.node, *(node for node, _ in steps)]
        return next((node.image for node in nodes if node.type == "TEX_IMAGE" and node.image), None)


def has_nodes(material: Any) -> bool:
    """Blender 4 keeps the nodes of a material that has turned them off."""
    return material.node_tree is not None and (bpy.app.version >= (5, 0) or material.use_nodes)


def opaque(material: Any) -> list[Shader] | None:
    """The shaders that feed the output and are not clear. None if nothing feeds it."""
    surface = _surface(material)
    if surface is None or not surface.is_linked:
        return None
    shaders = []
    pending: list[tuple[Any, Groups, float]] = [(surface, (), 1.0)]
    for _ in range(MOST_STEPS):
        if not pending:
            break
        socket, groups, share = pending.pop()
        socket, groups = source(socket, groups)
        node = socket.node
        if not socket.is_output or node.type in _CLEAR:
            continue
        if node.type == "MIX_SHADER":
            factor = constant(node.inputs[0], groups)
            factor = min(1.0, max(0.0, factor)) if isinstance(factor, float) else 0.5
            pending.append((node.inputs[2], groups, share * factor))
            pending.append((node.inputs[1], groups, share * (1 - factor)))
        elif node.type == "ADD_SHADER":
            pending += [(source, groups, share) for source in reversed(node.inputs)]
        else:
            shaders.append(Shader(node, groups, share))
    return shaders


def has_image(material: Any) -> bool:
    """Whether an image texture has a say in the output."""
    return bool(textures(material))


def textures(material: Any) -> list[tuple[Any, Groups]]:
    """The image textures that have a say in the output, that of the colour first."""
    steps = [
        *_coloring(material),
        *_upstream([(socket, ()) for socket in [_surface(material)] if socket]),
    ]
    return [step for step in dict.fromkeys(steps) if step[0].type == "TEX_IMAGE" and step[0].image]


def color_attribute(material: Any) -> str | None:
    """The name of the one that it shows, if any. "" stands for the one that renders."""
    if material is None:
        return ""
    for node, _ in _coloring(material):
        if node.type == "VERTEX_COLOR":
            return str(node.layer_name)
        if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY" and node.attribute_name:
            return str(node.attribute_name)
    return None


def is_procedural(material: Any) -> bool:
    """Whether nodes compute its colour, rather than take it from an image or an attribute."""
    kinds = {node.type for node, _ in _coloring(material)} - {"RGB", "VALUE"}
    if any(kind.startswith("TEX_") for kind in kinds - {"TEX_IMAGE"}):
        return True
    if kinds:
        return not has_image(material) and color_attribute(material) is None
    return len(opaque(material) or ()) > 1 and any(
        node.type == "MIX_SHADER" and constant(node.inputs[0], groups) is None
        for node, groups in _upstream([(_surface(material), ())])
    )


def _coloring(material: Any) -> Iterator[tuple[Any, Groups]]:
    """The nodes that the shown colour comes from, those of the largest share first."""
    for node, groups, share in sorted(opaque(material) or (), key=lambda shader: -shader.share):
        if not share:
            break
        if any(output.type == "SHADER" for output in node.outputs):
            sockets = [socket for socket in node.inputs if socket.name in _COLORS]
        else:
            yield node, groups
            sockets = [socket for socket in node.inputs if socket.name not in _SELECTORS]
        yield from _upstream([(socket, groups) for socket in sockets], _SELECTORS)


def _surface(material: Any) -> Any:
    if not has_nodes(material):
        return None
    tree = material.node_tree
    output = tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES")
    return output and output.inputs["Surface"]


def _upstream(
    pending: list[tuple[Any, Groups]], skipped: tuple[str, ...] = ()
) -> Iterator[tuple[Any, Groups]]:
    seen = set()
    for step in pending:
        socket, groups = source(*step)
        if socket.is_output and (socket.node, groups) not in seen:
            seen.add((socket.node, groups))
            yield socket.node, groups
            inputs = (source for source in socket.node.inputs if source.name not in skipped)
            pending += [(source, groups) for source in inputs if source.is_linked]


def constant(socket: Any, groups: Groups) -> Any:
    socket, _ = source(socket, groups)
    if socket.is_output and socket.node.type not in ("RGB", "VALUE"):
        return None
    value: Any = getattr(socket, "default_value", None)
    return tuple(value) if hasattr(value, "__len__") else value


def source(socket: Any, groups: Groups) -> tuple[Any, Groups]:
    """The output that feeds an input, or else the input that holds its value.

    It looks through reroutes, muted nodes and groups.
    """
    for _ in range(MOST_STEPS):
        link = next(
            (
                candidate
                for candidate in socket.links
                if candidate.is_valid and not candidate.is_muted
            ),
            None,
        )
        if link is None:
            break
        node, output = link.from_node, link.from_socket
        if node.type == "REROUTE":
            before = node.inputs[0]
        elif node.mute:
            passed = (
                internal.from_socket
                for internal in node.internal_links
                if internal.to_socket == output
            )
            before = next(passed, None)
        elif node.type == "GROUP" and node.node_tree:
            ends = (inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT")
            end = next((inner for inner in ends if inner.is_active_output), None)
            before, groups = end and _twin(output, end), (*groups, node)
        elif node.type == "GROUP_INPUT" and groups:
            before, groups = _twin(output, groups[-1]), groups[:-1]
        else:
            return output, groups
        if before is None:
            break
        socket = before
    return socket, groups


def _twin(output: Any, node: Any) -> Any:
    """The input of ``node`` that is the other side of a group's socket."""
    return next((socket for socket in node.inputs if socket.identifier == output.identifier), None)
