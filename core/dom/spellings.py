"""The names that one property has been saved under, and how a value goes from one to another.

The source is rbx-dom's table of aliases and migrations, with the names that scripts use, which
other programs also save.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from ..model.classes import JOINT_INSTANCES, MODELS, PARTS, SURFACE_LINKS, TOOLS
from ..model.part_properties import PROPERTIES
from . import palettes, types
from .types import Kind

_Names = tuple[str, ...]


def _maps(*names: str) -> str:
    return ",".join(f"{name}Content {name}" for name in names)


_PBR = _maps("ColorMap", "MetalnessMap", "NormalMap", "RoughnessMap")
_SKY = {"Back": "Bk", "Down": "Dn", "Front": "Ft", "Left": "Lf", "Right": "Rt", "Up": "Up"}
_LIMBS = ("Head", "LeftArm", "LeftLeg", "RightArm", "RightLeg", "Torso")
_CORNERS = ("BottomLeft", "BottomRight", "TopLeft", "TopRight")

# Commas part the properties. Where an instance has several names of one, the first counts.
_EVERY_CLASS = (
    "archivable Archivable, AttributesSerialize Attributes, DefinesCapabilities Sandboxed"
)
_BY_CLASS: list[tuple[Iterable[str] | str, str]] = [
    *((PARTS, f"{row.name} {row.aliases}") for row in PROPERTIES if row.aliases),
    (PARTS, "MaterialVariantSerialized MaterialVariant, formFactorRaw FormFactor formFactor"),
    (PARTS, "shape Shape, InitialSize MeshSize"),
    ("MeshPart", "MeshContent MeshId MeshID, TextureContent TextureID"),
    (JOINT_INSTANCES | SURFACE_LINKS | {"VelocityMotor"}, "Part1 part1"),
    ("WeldConstraint", "Part0Internal Part0, Part1Internal Part1, Enabled EnabledInternal State"),
    (MODELS | {"HopperBin", "Status", "Workspace"}, "ScaleFactor Scale"),
    (TOOLS | {"HopperBin"}, "TextureContent TextureId"),
    ("AdGui", _maps("FallbackImage")),
    ("Animation", "AnimationContent AnimationId"),
    ("AudioPlayer", "AudioContent Asset AssetId"),
    ("Beam Decal ParticleEmitter Texture Trail", _maps("Texture")),
    ("BodyAngularVelocity", "AngularVelocity angularvelocity, MaxTorque maxTorque"),
    ("BodyColors", ",".join(f"{limb}Color3 {limb}Color" for limb in _LIMBS)),
    ("BodyForce BodyThrust", "Force force, Location location"),
    ("BodyGyro", "CFrame cframe, MaxTorque maxTorque"),
    ("BodyPosition BodyVelocity", "MaxForce maxForce, Position position, Velocity velocity"),
    ("Camera", "CFrame CoordinateFrame, Focus focus"),
    ("CharacterMesh", "BaseTextureContent BaseTextureId, OverlayTextureContent OverlayTextureId"),
    ("CharacterMesh FileMesh SpecialMesh", "MeshContent MeshId, TextureContent TextureId"),
    ("ClickDetector DragDetector UIDragDetector", _maps("ActivatedCursorIcon", "CursorIcon")),
    ("Decal MaterialVariant SurfaceAppearance TerrainDetail Texture", _PBR),
    ("Fire", "heat_xml Heat, size_xml Size size"),
    ("GuiMain ScreenGui", "ScreenInsets IgnoreGuiInset"),
    ("Humanoid", "Health_XML Health"),
    ("ImageButton ImageHandleAdornment ImageLabel", _maps("HoverImage", "Image", "PressedImage")),
    ("LocalScript Script", "Disabled Enabled"),
    ("MaterialService", "Use2022MaterialsXml Use2022Materials"),
    ("PackageLink", "PackageContentSerialize PackageContent PackageIdSerialize PackageId"),
    # rbx-dom does not know these as one property, and reads only the older name.
    ("Pants Shirt", "PantsTemplate PantsTemplateContent, ShirtTemplate ShirtTemplateContent"),
    ("ShirtGraphic", "Graphic TextureContent"),
    ("Players", "MaxPlayersInternal MaxPlayers, PreferredPlayersInternal PreferredPlayers"),
    ("ScreenshotHud", _maps("CameraButtonIcon")),
    ("ScrollingFrame", _maps("BottomImage", "MidImage", "TopImage")),
    ("Sky", "MoonTextureContent MoonTextureId, SunTextureContent SunTextureId"),
    ("Sky", ",".join(f"Skybox{side}Content Skybox{short}" for side, short in _SKY.items())),
    ("Smoke", "opacity_xml Opacity, riseVelocity_xml RiseVelocity, size_xml Size"),
    ("Sound", "AudioContent SoundId, PlaybackSpeed Pitch"),
    ("Sound", "xmlRead_MaxDistance_3 RollOffMaxDistance MaxDistance"),
    ("Sound", "EmitterSize RollOffMinDistance"),
    ("StarterPlayer", "AvatarJointUpgrade_SerializedRollout AvatarJointUpgrade"),
    ("StyleRule", "PropertiesSerialize Properties"),
    ("TextBox TextButton TextLabel", "FontFace Font"),
    ("UICorner", ",".join(f"{corner}Radius CornerRadius" for corner in _CORNERS)),
    ("UserInputService", _maps("MouseIcon")),
    ("VideoFrame", _maps("Video")),
    ("Workspace", "SignalBehavior2 SignalBehavior"),
    ("WrapDeformer WrapLayer WrapTarget", "CageMeshContent CageMeshId"),
    ("WrapLayer", "ReferenceMeshContent ReferenceMeshId"),
]

#: WeldConstraint.State has a bit for Enabled, and one that is set while CFrame0 is up to date.
STATE_ENABLED = 1
STATE_CURRENT = 2

#: One value for several properties, so that none of them can be saved under this name.
SHORTHANDS = frozenset({"CornerRadius"})

#: By the families of the two types. A conversion that would lose something is not here.
_CONVERSIONS: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("bytes", "Content"): lambda address: address or None,
    ("Content", "bytes"): lambda address: address or b"",
    ("integer", "Content"): lambda asset: b"rbxassetid://%d" % asset if asset else None,
    ("integer", "Color3uint8"): palettes.brick_color,
    ("integer", "Color3"): lambda number: _fractions(palettes.brick_color(number)),
    ("Color3uint8", "Color3"): lambda color: _fractions(color),
    ("Color3", "Color3uint8"): lambda color: tuple(round(255 * min(1, max(0, c))) for c in color),
    ("integer", "Font"): palettes.font,
}
#: By the two names, where the types do not tell.
_RECODINGS: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("Disabled", "Enabled"): lambda value: not value,
    ("Enabled", "Disabled"): lambda value: not value,
    ("State", "Enabled"): lambda state: bool(state & STATE_ENABLED),
    ("State", "EnabledInternal"): lambda state: bool(state & STATE_ENABLED),
    # DeviceSafeInsets, or else CoreUISafeInsets.
    ("IgnoreGuiInset", "ScreenInsets"): lambda ignores: 1 if ignores else 2,
}


@lru_cache(1024)
def properties(class_name: str) -> list[_Names]:
    """The names of each property that has several."""
    texts = [_EVERY_CLASS] + [
        text
        for classes, text in _BY_CLASS
        if class_name in (classes.split() if isinstance(classes, str) else classes)
    ]
    return [tuple(names.split()) for names in ",".join(texts).split(",")]


@lru_cache(1 << 14)
def of(class_name: str, name: str) -> _Names:
    """Every name of this property, the one that counts most first."""
    every = [spelling for names in properties(class_name) if name in names for spelling in names]
    return tuple(dict.fromkeys(reversed(every)))[::-1] or (name,)


def conversion(name: str, kind: Kind, to_name: str, to_kind: Kind) -> Callable[[Any], Any] | None:
    """What turns a value under one spelling into the same under another, if anything can."""
    if (name in SHORTHANDS) < (to_name in SHORTHANDS):
        return None
    if recode := _RECODINGS.get((name, to_name)):
        return recode if kind is types.BOOL or kind.accepts(types.INT) else None
    if to_kind.accepts(kind):
        return lambda value: value
    return _CONVERSIONS.get((kind.family or kind.name, to_kind.family or to_kind.name))


def _fractions(color: tuple[int, ...]) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in color)
