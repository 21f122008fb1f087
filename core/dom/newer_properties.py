"""The defaults of properties that some years' files have and others lack.

Two models that were saved years apart, each with a Sound or a label, can then share a binary file.
None stands for the type's zero, and suits a property that the engine no longer has.
"""

from __future__ import annotations

from typing import Any

_WHITE = (1, 1, 1)
_WHOLE_SOUND = (0, 60_000)


def _zero(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split())


_TEXT = "TextBox TextButton TextLabel"
_WIDGETS = (
    f"{_TEXT} CanvasGroup Frame ImageButton ImageLabel ScrollingFrame VideoFrame ViewportFrame"
)
_LAYERS = "BillboardGui GuiMain ScreenGui SurfaceGui"
_HANDLES = " ".join(
    f"{shape}HandleAdornment" for shape in "Box Cone Cylinder Image Line Sphere".split()
)

_BY_CLASS: list[tuple[str, dict[str, Any]]] = [
    ("AlignOrientation", {"CFrame": None, "Mode": 1}),
    ("AlignPosition", _zero("ForceLimitMode Position") | {"ForceRelativeTo": 2, "Mode": 1}),
    ("AlignPosition", {"MaxAxesForce": (10_000,) * 3}),
    ("AngularVelocity", _zero("ReactionTorqueEnabled")),
    ("Beam BillboardGui ParticleEmitter SurfaceGui Trail", {"Brightness": 1}),
    ("BlockMesh CylinderMesh FileMesh", _zero("LODX LODY")),
    ("BodyPartDescription", _zero("HeadShape")),
    ("Camera", _zero("FieldOfViewMode VRTiltAndRollEnabled")),
    ("CylinderHandleAdornment", {"Angle": 360, "InnerRadius": None}),
    ("Explosion Fire ParticleEmitter Smoke Sparkles", {"TimeScale": 1}),
    ("FaceControls", _zero("InternalOverrideFACSData")),
    ("GuiMain ScreenGui", {"ClipToDeviceSafeArea": True, "SafeAreaCompatibility": 1}),
    ("HumanoidDescription", _zero("MoodAnimation StaticFacialAnimation UseAvatarSettings")),
    ("ImageButton ImageLabel SurfaceAppearance", _zero("ResampleMode")),
    ("ImageButton TextButton", _zero("HoverHapticEffect PressHapticEffect")),
    ("ParticleEmitter", _zero("FlipbookLayout FlipbookMode FlipbookStartRandom Orientation Shape")),
    ("ParticleEmitter", _zero("ShapeInOut ShapeStyle Squash WindAffectsDrag FlipbookIncompatible")),
    ("ParticleEmitter", {"FlipbookFramerate": (1, 1), "ShapePartial": 1}),
    ("RodConstraint", {"LimitAngle0": 90, "LimitAngle1": 90, "LimitsEnabled": None}),
    ("RopeConstraint", {"WinchEnabled": None, "WinchForce": 10_000, "WinchResponsiveness": 45}),
    ("RopeConstraint", {"WinchSpeed": 2, "WinchTarget": 5}),
    ("Rotate RotateP RotateV VelocityMotor", _zero("IsAutoJoint")),
    ("ScrollingFrame", {"AutomaticCanvasSize": None, "SelectionGroup": True}),
    ("SelectionBox", _zero("StudioSelectionBox")),
    ("Sky", _zero("SkyboxOrientation")),
    ("Sound", {"AcousticSimulationEnabled": True, "PlaybackRegionsEnabled": None}),
    ("Sound", {"LoopRegion": _WHOLE_SOUND, "PlaybackRegion": _WHOLE_SOUND}),
    ("SurfaceAppearance", {"Color": _WHITE, "EmissiveTint": _WHITE, "EmissiveStrength": 1}),
    ("SurfaceAppearance", _zero("ColorMap EmissiveMaskContent MetalnessMap NormalMap")),
    ("SurfaceAppearance", _zero("RoughnessMap TexturePack")),
    ("SurfaceGui", _zero("MaxDistance TabKeyboardNavigation")),
    ("TextBox", _zero("ShouldEmitReturnEvents ShouldEmitUpAndDownArrowEvents")),
    ("Texture", _zero("MetalnessMap NormalMap Rotation RoughnessMap TexturePack UVOffset")),
    (
        "Texture",
        {"AutoLocalize": True, "TexturePackMetadata": None, "UVScale": (1, 1), "ZIndex": 1},
    ),
    ("UIGradient", {"Enabled": True}),
    ("UIListLayout", _zero("HorizontalFlex ItemLineAlignment VerticalFlex Wraps")),
    (_HANDLES, _zero("AdornCullingMode")),
    (_TEXT, _zero("LocalizationMatchIdentifier LocalizationMatchedSourceText OpenTypeFeatures")),
    (_TEXT, {"MaxVisibleGraphemes": -1, "RichText": None, "TextDirection": None}),
    (_WIDGETS, _zero("AutomaticSize InputSink SelectionOrder") | {"Interactable": True}),
    (f"{_WIDGETS} {_LAYERS}", _zero("SelectionBehaviorDown SelectionBehaviorLeft SelectionGroup")),
    (f"{_WIDGETS} {_LAYERS}", _zero("SelectionBehaviorRight SelectionBehaviorUp")),
]


def of(class_name: str) -> dict[str, Any]:
    """Where two lines give one property, the earlier counts."""
    groups = [values for classes, values in _BY_CLASS if class_name in classes.split()]
    return {name: value for values in reversed(groups) for name, value in values.items()}
