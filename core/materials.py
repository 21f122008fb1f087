"""Roblox's materials: the number that files save, and the documented density."""

from typing import NamedTuple


class Material(NamedTuple):
    value: int
    #: None where Roblox lists none.
    density: float | None


_BY_DENSITY: dict[float | None, dict[str, int]] = {
    0.35: {"Wood": 512, "WoodPlanks": 528},
    0.7: {"Plastic": 256, "SmoothPlastic": 272, "Neon": 288, "Fabric": 1312, "Cardboard": 2304},
    0.75: {"Plaster": 2310},
    0.86: {"Leather": 2309},
    0.9: {"Grass": 1280, "LeafyGrass": 1284, "Snow": 1328, "Mud": 1344, "Ground": 1360},
    0.919: {"Ice": 1536, "Glacier": 1552},
    1.1: {"Carpet": 2305},
    1.3: {"Rubber": 2311},
    1.602: {"Sand": 1296},
    1.922: {"Brick": 848},
    2.0: {"ClayRoofTiles": 2307},
    2.165: {"Salt": 1392},
    2.36: {"Asphalt": 1376, "RoofShingles": 2308},
    2.4: {"CeramicTiles": 2306},
    2.403: {"Concrete": 816, "Pebble": 864, "Glass": 1568, "ForceField": 1584},
    2.563: {"Marble": 784},
    2.691: {
        "Basalt": 788, "Slate": 800, "CrackedLava": 804, "Limestone": 820, "Granite": 832,
        "Pavement": 836, "Cobblestone": 880, "Rock": 896, "Sandstone": 912,
    },
    2.7: {"Foil": 1072},
    7.85: {"CorrodedMetal": 1040, "DiamondPlate": 1056, "Metal": 1088},
    None: {"Air": 1792, "Water": 2048},
}  # fmt: skip

MATERIALS = {
    name: Material(value, density)
    for density, values in _BY_DENSITY.items()
    for name, value in values.items()
}
