"""Roblox's materials: the number that files save, and the physical properties in its manual."""

from typing import NamedTuple


class Surface(NamedTuple):
    """How a part slides and bounces, in the order that PhysicalProperties has."""

    friction: float
    elasticity: float
    friction_weight: float = 1.0
    elasticity_weight: float = 1.0


class Material(NamedTuple):
    value: int
    #: None where Roblox lists none. The surface is then Plastic's.
    density: float | None
    surface: Surface = Surface(0.3, 0.5)


MATERIALS = {
    "Air": Material(1792, None),
    "Asphalt": Material(1376, 2.36, Surface(0.8, 0.2, 0.3)),
    "Basalt": Material(788, 2.691, Surface(0.7, 0.15, 0.3)),
    "Brick": Material(848, 1.922, Surface(0.8, 0.15, 0.3)),
    "Cardboard": Material(2304, 0.7, Surface(0.5, 0.05, 1, 2)),
    "Carpet": Material(2305, 1.1, Surface(0.4, 0.25, 1, 2)),
    "CeramicTiles": Material(2306, 2.4, Surface(0.51, 0.2)),
    "ClayRoofTiles": Material(2307, 2.0, Surface(0.51, 0.2)),
    "Cobblestone": Material(880, 2.691, Surface(0.5, 0.17)),
    "Concrete": Material(816, 2.403, Surface(0.7, 0.2, 0.3)),
    "CorrodedMetal": Material(1040, 7.85, Surface(0.7, 0.2)),
    "CrackedLava": Material(804, 2.691, Surface(0.65, 0.15)),
    "DiamondPlate": Material(1056, 7.85, Surface(0.35, 0.25)),
    "Fabric": Material(1312, 0.7, Surface(0.35, 0.05)),
    "Foil": Material(1072, 2.7, Surface(0.4, 0.25)),
    "ForceField": Material(1584, 2.403, Surface(0.25, 0.2)),
    "Glacier": Material(1552, 0.919, Surface(0.05, 0.15, 2)),
    "Glass": Material(1568, 2.403, Surface(0.25, 0.2)),
    "Granite": Material(832, 2.691, Surface(0.4, 0.2)),
    "Grass": Material(1280, 0.9, Surface(0.4, 0.1, 1, 1.5)),
    "Ground": Material(1360, 0.9, Surface(0.45, 0.1)),
    "Ice": Material(1536, 0.919, Surface(0.02, 0.15, 3)),
    "LeafyGrass": Material(1284, 0.9, Surface(0.4, 0.1, 2, 2)),
    "Leather": Material(2309, 0.86, Surface(0.35, 0.25)),
    "Limestone": Material(820, 2.691, Surface(0.5, 0.15)),
    "Marble": Material(784, 2.563, Surface(0.2, 0.17)),
    "Metal": Material(1088, 7.85, Surface(0.4, 0.25)),
    "Mud": Material(1344, 0.9, Surface(0.3, 0.07, 3, 4)),
    "Neon": Material(288, 0.7, Surface(0.3, 0.2)),
    "Pavement": Material(836, 2.691, Surface(0.5, 0.17, 0.3)),
    "Pebble": Material(864, 2.403, Surface(0.4, 0.17, 1, 1.5)),
    "Plaster": Material(2310, 0.75, Surface(0.6, 0.2, 0.3)),
    "Plastic": Material(256, 0.7, Surface(0.3, 0.5)),
    "Rock": Material(896, 2.691, Surface(0.5, 0.17)),
    "RoofShingles": Material(2308, 2.36, Surface(0.8, 0.2, 0.3)),
    "Rubber": Material(2311, 1.3, Surface(1.5, 0.95, 3, 2)),
    "Salt": Material(1392, 2.165, Surface(0.5, 0.05)),
    "Sand": Material(1296, 1.602, Surface(0.5, 0.05, 5, 2.5)),
    "Sandstone": Material(912, 2.691, Surface(0.5, 0.15, 5)),
    "Slate": Material(800, 2.691, Surface(0.4, 0.2)),
    "SmoothPlastic": Material(272, 0.7, Surface(0.2, 0.5)),
    "Snow": Material(1328, 0.9, Surface(0.3, 0.03, 3, 4)),
    "Water": Material(2048, None),
    "Wood": Material(512, 0.35, Surface(0.48, 0.2)),
    "WoodPlanks": Material(528, 0.35, Surface(0.48, 0.2)),
}
