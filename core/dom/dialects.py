"""What one format tells apart and the other does not, so that only a name can tell."""

from __future__ import annotations

from . import types
from .document import SERVICES, Column
from .types import Kind

_ADDRESSES = """
    ActivatedCursorIcon AnimationId Asset AssetId BottomImage CageMeshId CameraButtonIcon ColorMap
    CursorIcon FallbackImage Graphic HSRAssetId HoverImage Icon Image LinkedSource MeshID MeshId
    MetalnessMap MidImage MoonTextureId MouseIcon NormalMap PackageId PackageIdSerialize
    PantsTemplate PressedImage ReferenceMeshId RoughnessMap ShirtTemplate SkyboxBk SkyboxDn SkyboxFt
    SkyboxLf SkyboxRt SkyboxUp SoundId SunTextureId TemporaryCageMeshId TemporaryReferenceId Texture
    TextureID TextureId TexturePack TopImage Video
"""
_BLOBS = """
    AngleAttenuation AttributesSerialize AuroraScriptBindingsSerialize BinaryStringValue.Value
    ChildData CollisionGroupData ConditionsSerialize Data DistanceAttenuation GuidBinaryString
    AnimationRigData.Generic
    HSRData HSRMeshIdData HiddenServices ImageData InputPinData InternalOverrideFACSData LODData
    MaterialColors MeshData PhysicsData PhysicsGrid PropertiesSerialize PropertyTransitionsSerialize
    RawJoinData SerializedDefaultAttributes SerializedEmulatedPolicyInfo SmoothGrid Tags
    ValuesAndTimes VisibleServices WaveformData label name parent postTransform preTransform
    transform
"""
_STRINGS = (
    dict.fromkeys(_ADDRESSES.split(), types.CONTENT_ID)
    | dict.fromkeys(_BLOBS.split(), types.BLOB)
    | {"Source": types.SOURCE}
    # A script can put any bytes in these, and Studio still saves them as text.
    | dict.fromkeys(("Name", "Text", "Value"), types.STRING)
)
_BRICK_COLORS = {
    "BrickColor",
    "brickColor",
    "Color",
    "SkinColor",
    "TeamColor",
    "BrickColorValue.Value",
}


_OTHER_SERVICES = SERVICES.union(
    "AvatarSettings Chat Debris Geometry Packages Selection StudioData Teams".split(),
    ("VirtualInputManager", "VoiceChatInternal"),
)


def is_service(class_name: str) -> bool:
    """Binary files mark these, and XML files do not."""
    return class_name.endswith("Service") or class_name in _OTHER_SERVICES


def xml_kind(column: Column, kind: Kind) -> Kind:
    """How XML spells a column that did not come from XML."""
    if kind is types.SHARED and column.name == "SolidMeshHolder":
        return types.NET_ASSET
    if kind is not types.STRING:
        return kind
    named = _STRINGS.get(str(column)) or _STRINGS.get(column.name)
    return named or (kind if all(map(_is_text, set(column.values.tolist()))) else types.BLOB)


def binary_kind(column: Column, kind: Kind) -> Kind:
    """How a binary file stores a column of an XML file."""
    is_color = kind is types.INT and not _BRICK_COLORS.isdisjoint((column.name, str(column)))
    is_color |= kind is types.INT and column.class_name == "BodyColors"
    return types.BRICK_COLOR if is_color else kind


def _is_text(value: bytes) -> bool:
    return b"\0" not in value and value.decode("utf-8", "replace").encode() == value
