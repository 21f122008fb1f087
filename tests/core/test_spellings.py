"""The spellings of one property are one property, and no filler changes what an instance says."""

import itertools
import math

import corpus
import pytest
from documents import Instance, item, xml

from rootpart.core.convert.read_model import extract
from rootpart.core.dom import defaults, newer_properties, roblox_files, spellings, types
from rootpart.core.dom.binary import binary_writer
from rootpart.core.dom.draft import Draft
from rootpart.core.dom.xml import xml_writer
from rootpart.core.errors import FormatError

KINDS = {kind.name: kind for kind in types.KINDS}


def parse(*items):
    return roblox_files.parse(xml(*items).encode())


def through(writer, document):
    """The properties of each instance once written, as the separate reader sees them."""
    return [own.props for own in corpus.second_reader().read_bytes(writer.write(document))]


def links():
    """Each class, with each name that rbx-dom takes for another of its names, and that other."""
    classes = corpus.reflection()
    for class_name, entry in classes.items():
        is_abstract = "NotCreatable" in entry["Tags"] and "Service" not in entry["Tags"]
        while entry and (not is_abstract or class_name in ("PackageLink", "Terrain")):
            for name, declared in entry["Properties"].items():
                kind = declared["Kind"]
                saving = kind.get("Canonical", {}).get("Serialization")
                saving = saving if isinstance(saving, dict) else kind.get("Alias", {})
                other = saving.get("AliasFor") or saving.get("SerializesAs")
                others = other or saving.get("Migrate", {}).get("To", [])
                for own in [others] if isinstance(others, str) else others:
                    if own != "ClassName":
                        yield class_name, name, own
            entry = classes.get(entry["Superclass"])


def test_every_alias_and_migration_that_rbx_dom_knows_is_known():
    found = list(links())
    assert len(found) > 1000
    assert [own for own in found if own[2] not in spellings.of(*own[:2])] == []


def test_an_older_spelling_converts_to_every_one_that_counts_more():
    for class_name in corpus.reflection():
        for names in spellings.properties(class_name):
            entries = [(name, corpus.declared(class_name, name)) for name in names]
            typed = [
                (name, KINDS.get(entry["DataType"].get("Value", "Enum"), types.BLOB))
                for name, entry in entries
                if entry
            ]
            for newer, older in itertools.combinations(typed, 2):
                assert spellings.conversion(*older, *newer), (class_name, older[0], newer[0])


def test_defaults_of_newer_properties_are_roblox_s():
    checked = 0
    for class_name, entry in corpus.reflection().items():
        for name in newer_properties.of(class_name).keys() & entry["DefaultProperties"].keys():
            ((kind, value),) = entry["DefaultProperties"][name].items()
            if isinstance(value, int | float | list):
                assert defaults.default(class_name, name, KINDS[kind]) == pytest.approx(value), name
                checked += 1
    assert checked > 150


def url(name, address, child="url"):
    inner = f"<{child}>{address}</{child}>" if address else "<null></null>"
    return f'<Content name="{name}">{inner}</Content>'


def plain(tag, name, text):
    return f'<{tag} name="{name}">{text}</{tag}>'


RED = plain("Color3uint8", "Color3uint8", 0xFFFF0000)
BLUE = plain("Color3", "Color", "<R>0</R><G>0</G><B>1</B>")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("class_name", "saved", "name", "wanted"),
    [
        (
            "MeshPart",
            [url("MeshId", "a"), url("MeshContent", "b", "uri"), url("MeshID", "c"), ""],
            "MeshContent",
            [b"a", b"b", b"c", b""],
        ),
        ("MeshPart", [url("MeshId", "a") + url("MeshContent", "")], "MeshContent", [b"a"]),
        (
            "MeshPart",
            [url("MeshID", "a") + url("MeshId", ""), url("MeshId", "b")],
            "MeshId",
            [b"a", b"b"],
        ),
        (
            "Sound",
            [url("SoundId", "a"), url("AudioContent", "b", "uri")],
            "AudioContent",
            [b"a", b"b"],
        ),
        (
            "CharacterMesh",
            [
                plain("int64", "MeshId", 7),
                plain("int64", "MeshId", 0),
                url("MeshContent", "b", "uri"),
            ],
            "MeshContent",
            [b"rbxassetid://7", b"", b"b"],
        ),
        (
            "Part",
            [plain("int", "BrickColor", 21), RED, BLUE, "", plain("int", "brickColor", 1) + RED],
            "Color3uint8",
            [(196, 40, 28), (255, 0, 0), (0, 0, 255), (163, 162, 165), (255, 0, 0)],
        ),
        ("Part", [plain("token", "Shape", 0), plain("token", "shape", 2), ""], "shape", [0, 2, 1]),
        ("Model", [plain("float", "Scale", 2), ""], "Scale", [2, 1]),
        (
            "Humanoid",
            [plain("float", "Health", 5), plain("float", "Health_XML", 6)],
            "Health_XML",
            [5, 6],
        ),
        (
            "Script",
            [plain("bool", "Enabled", "false"), plain("bool", "Disabled", "false"), ""],
            "Disabled",
            [True, False, False],
        ),
        (
            "IntValue",
            [plain("int", "Value", 1), plain("int64", "Value", 2**40)],
            "Value",
            [1, 2**40],
        ),
        (
            "NumberValue",
            [plain("float", "Value", 1), plain("double", "Value", math.pi)],
            "Value",
            [1, math.pi],
        ),
    ],
)
def test_binary_file_has_one_spelling_with_each_instance_s_value(
    class_name, saved, name, wanted, order
):
    document = parse(*[item(class_name, own) for own in saved[::order]])
    assert through(binary_writer, document) == [{name: value} for value in wanted[::order]]


def test_ignoring_the_inset_becomes_device_safe_insets():
    old = [item("ScreenGui", plain("bool", "IgnoreGuiInset", own)) for own in (True, False)]
    document = parse(item("ScreenGui", plain("token", "ScreenInsets", 3)), *old)
    assert through(binary_writer, document) == [{"ScreenInsets": value} for value in (3, 1, 2)]


def test_numbered_font_becomes_a_font_face_or_is_refused_by_name():
    def face(number):
        old = item("TextLabel", plain("token", "Font", number))
        document = parse(old, item("TextLabel", plain("Font", "FontFace", "")))
        return Instance(roblox_files.parse(binary_writer.write(document)), 0).FontFace

    assert face(6) == (b"rbxasset://fonts/families/SourceSansPro.json", 400, 1, b"")
    assert face(19) == (b"rbxasset://fonts/families/GothamSSm.json", 700, 0, b"")
    assert face(45) == (b"rbxasset://fonts/families/Ubuntu.json", 400, 0, b"")
    with pytest.raises(FormatError, match=r"TextLabel\.Font .* the font 100 is not known"):
        face(100)


def test_one_corner_radius_becomes_all_four():
    corners = [f"{a}{b}Radius" for a in ("Top", "Bottom") for b in ("Left", "Right")]
    document = parse(
        item("UICorner", plain("UDim", "CornerRadius", "<S>0</S><O>3</O>")),
        item("UICorner", *[plain("UDim", own, "<S>1</S><O>0</O>") for own in corners]),
    )
    (table,) = roblox_files.parse(binary_writer.write(document)).tables
    found = {name: column.values.tolist() for name, column in table.columns.items()}
    assert found == {own: [(0, 3), (1, 0)] for own in corners}


def frame(name, x):
    numbers = zip(types.CFRAME.paths.split(), (x, *types.CFRAME.zero[1:]), strict=True)
    return plain("CoordinateFrame", name, "".join(f"<{tag}>{n}</{tag}>" for tag, n in numbers))


ENDS = plain("Ref", "Part0Internal", "A") + plain("Ref", "Part1Internal", "B")
#: Each form, with whether it is on and how far it holds B from A. B is saved at 9.
WELDS = [
    (ENDS + plain("bool", "Enabled", "true") + frame("CFrame0", 5) + frame("CFrame1", 2), True, 3),
    (
        ENDS + plain("bool", "Enabled", "false") + frame("CFrame0", 4) + frame("CFrame1", 0),
        False,
        4,
    ),
    (ENDS + plain("bool", "EnabledInternal", "false") + frame("CFrame0", 1), False, 1),
    (ENDS + plain("int", "State", 2) + frame("CFrame0", 6), False, 6),
    (ENDS + plain("int", "State", 1) + frame("CFrame0", 0), True, 9),
    (
        ENDS + plain("int", "State", 3) + plain("bool", "Enabled", "true") + frame("CFrame0", 7),
        True,
        7,
    ),
    (ENDS.replace("Internal", ""), True, 9),
]


def test_weld_constraints_of_any_two_forms_keep_their_switch_and_offset():
    parts = item("Part", referent="A") + item("Part", frame("CFrame", 9), referent="B")
    for pair in itertools.permutations(WELDS, 2):
        if all("CFrame1" in own[0] for own in pair):
            continue  # One form, which stays.
        document = parse(parts, *[item("WeldConstraint", own[0]) for own in pair])
        for props, (_, is_on, x) in zip(through(binary_writer, document)[2:], pair, strict=True):
            assert props.keys() == {"Part0Internal", "Part1Internal", "CFrame0", "State"}
            assert props["State"] & 1 == is_on
            assert (props["CFrame0"][0] if props["State"] & 2 else 9) == x


@pytest.mark.parametrize("writer", [binary_writer, xml_writer])
@pytest.mark.parametrize(
    ("class_name", "saved", "change", "wanted", "untouched"),
    [
        (
            "MeshPart",
            url("MeshContent", "a", "uri"),
            (types.CONTENT_ID, "MeshId", b"b"),
            {"MeshContent": b"b"},
            {"MeshContent": b"a"},
        ),
        (
            "MeshPart",
            url("MeshId", "a") + url("MeshID", "a"),
            (types.CONTENT, "MeshContent", None),
            {"MeshId": b"", "MeshID": b""},
            {"MeshId": b"a", "MeshID": b"a"},
        ),
        (
            "Part",
            plain("int", "BrickColor", 21),
            (types.COLOR3_UINT8, "Color3uint8", (1, 2, 3)),
            {"Color3uint8": (1, 2, 3)},
            {"Color3uint8": (196, 40, 28)},
        ),
        (
            "Part",
            BLUE,
            (types.COLOR3_UINT8, "Color3uint8", (255, 0, 0)),
            {"Color": (1, 0, 0)},
            {"Color": (0, 0, 1)},
        ),
        (
            "WeldConstraint",
            plain("bool", "Enabled", "true"),
            (types.INT, "State", 2),
            {"Enabled": False},
            {"Enabled": True},
        ),
        (
            "WeldConstraint",
            plain("int", "State", 2) + frame("CFrame0", 0),
            (types.BOOL, "Enabled", True),
            {"State": 3, "CFrame0": types.CFRAME.zero},
            {"State": 2, "CFrame0": types.CFRAME.zero},
        ),
    ],
)
def test_property_set_under_one_spelling_replaces_what_was_under_another(
    class_name, saved, change, wanted, untouched, writer
):
    draft = Draft()
    draft.graft(parse(item(class_name, saved), item(class_name, saved)))
    draft.set(0, *change)
    assert change[1] == "State" or draft.get(0, *change[:2]) == change[2]
    assert through(writer, draft.finish()[0]) == [wanted, untouched]


def test_part_that_saves_only_a_brick_color_has_that_colour():
    document = parse(item("Part", plain("int", "BrickColor", 23)))
    assert extract(document).parts[0].color == (13, 105, 172)


def test_numbered_collision_group_gets_its_name_and_an_old_model_its_pivot():
    groups = plain("string", "CollisionGroups", "Default^0^-1\\Cars^1^-3")
    document = parse(
        item("Workspace", groups),
        item("Part", plain("int", "CollisionGroupId", 1)),
        item("Part", plain("string", "CollisionGroup", "Mobs")),
        item("Model", frame("ModelInPrimary", 1)),
        item("Model", plain("bool", "NeedsPivotMigration", "false")),
    )
    _, *parts, old, new = through(binary_writer, document)
    assert [own["CollisionGroup"] for own in parts] == [b"Cars", b"Mobs"]
    assert (old["NeedsPivotMigration"], new["NeedsPivotMigration"]) == (True, False)


def test_position_beside_a_frame_is_not_filled_in():
    position = plain("Vector3", "Position", "<X>1</X><Y>2</Y><Z>3</Z>")
    with pytest.raises(FormatError, match=r"Part\.Position is saved for some"):
        binary_writer.write(parse(item("Part", position), item("Part", frame("CFrame", 5))))
