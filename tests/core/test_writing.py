"""What is written reads back the same, and what would be lost is refused by name."""

import math
import struct
from dataclasses import replace

import corpus
import pytest
from documents import Instance, assert_as_roblox_declares, differences, second_opinion
from hypothesis import given
from models import random_models

from rootpart.core import Container, load, solve
from rootpart.core.convert.read_model import extract
from rootpart.core.convert.write_model import compose
from rootpart.core.dom import defaults, roblox_files, types
from rootpart.core.dom.binary import binary_writer, chunks
from rootpart.core.dom.draft import Draft
from rootpart.core.errors import RootPartError


def other_format(path):
    return path.suffix[:5] if len(path.suffix) == 6 else path.suffix + "x"


@corpus.every_roblox_file
def test_real_file_survives_read_and_write(path, tmp_path):
    roblox_files.write(roblox_files.read_document(path), copy := tmp_path / f"copy{path.suffix}")
    assert not differences(path, copy)
    if "big" not in path.name:
        assert second_opinion(copy) == second_opinion(path)


@corpus.each(
    "files/[!p]*.rbx*",
    "files/place_a*",
    "format-tests/[mp]*/*/*.rbx*",
    folder=corpus.SHARED / "corpus",
)
def test_real_file_survives_a_change_of_format(path, tmp_path):
    roblox_files.write(
        roblox_files.read_document(path), copy := tmp_path / f"copy{other_format(path)}"
    )
    # A binary file fills in, for all of a class, a property that only some had.
    assert not {key for key, (before, _) in differences(path, copy).items() if before is not None}


@corpus.each("files/*_bin.rbx?", "format-tests/*/*/binary.rbx?", folder=corpus.SHARED / "corpus")
def test_converted_file_has_the_types_that_studio_gave_its_twin(path, tmp_path):
    def types(file):
        found = roblox_files.read_document(file)
        columns = {
            str(own): own.type_name for table in found.tables for own in table.columns.values()
        }
        return columns | {table.class_name: table.is_service for table in found.tables}

    twin = path.with_name(path.name.replace("binary", "xml").replace("_bin", "_xml") + "x")
    for source, wanted in ((path, twin), (twin, path)):
        roblox_files.write(roblox_files.read_document(source), copy := tmp_path / wanted.name)
        ours, studios = types(copy), types(wanted)
        assert {key: kind for key, kind in ours.items() if studios.get(key, kind) != kind} == {}


@pytest.mark.parametrize("class_name", sorted(defaults.CLASSES))
def test_defaults_are_roblox_s(class_name):
    by_name = {kind.name: kind for kind in types.KINDS}
    for name, typed in corpus.reflection()[class_name]["DefaultProperties"].items():
        ((kind, value),) = typed.items()
        saving = corpus.declared(class_name, name)["Kind"]["Canonical"]["Serialization"]
        saved = saving.get("SerializesAs", name) if isinstance(saving, dict) else name
        is_blank_mesh = name.startswith(("Unscaled", "InertiaMigrated"))
        if (
            kind
            in (
                "Bool",
                "Enum",
                "Float32",
                "Int32",
                "Int64",
                "BrickColor",
                "Vector2",
                "Vector3",
                "Color3",
            )
            and not is_blank_mesh
        ):
            ours = defaults.default(class_name, saved, by_name[kind])
            assert ours == pytest.approx(math.inf if value is None else value), name


@corpus.needed
def test_new_instance_gets_defaults_and_not_a_neighbours_tags_or_id(tmp_path):
    draft = Draft()
    draft.graft(roblox_files.read_document(corpus.FILES / "place_animconstraint_zstd.rbxl"))
    for instance in [at for at in range(len(draft.parents)) if draft.class_of(at) == "Part"]:
        draft.set(instance, types.STRING, "Tags", b"Enemy")
    draft.add("Part", "New", 0)
    roblox_files.write(draft.finish()[0], tmp_path / "out.rbxl")
    new = Instance(tmp_path / "out.rbxl")["New"]
    assert (new.Tags, new.UniqueId, new.SourceAssetId, new.CanTouch, new.CollisionGroup) == (
        b"",
        (0, 0, 0),
        -1,
        True,
        b"Default",
    )


def with_unknown_type(samples):
    data = (samples / "no_anchor.rbxm").read_bytes()
    (table,) = roblox_files.parse(data).tables_of({"Part"})
    chunk = chunks.pack(
        b"PROP", struct.pack("<II6sB", table.columns["Name"].class_id, 6, b"Future", 0x7F) + b"data"
    )
    at = data.index(b"PRNT")
    return roblox_files.parse(data[:at] + chunk + data[at:]), chunk


def test_unknown_type_is_kept_while_it_can_be_and_else_refused_by_name(samples, tmp_path):
    document, chunk = with_unknown_type(samples)
    draft = Draft()
    draft.graft(document)
    draft.add("Folder", "New")
    assert chunk in binary_writer.write(draft.finish()[0])
    draft.add("Part", "New")
    (target := tmp_path / "old.rbxm").write_bytes(b"precious")
    for found, path in ((draft.finish()[0], target), (document, tmp_path / "new.rbxmx")):
        with pytest.raises(RootPartError, match=r"Part\.Future has the unknown type 0x7f"):
            roblox_files.write(found, path)
    assert [(own.name, own.read_bytes()) for own in tmp_path.iterdir()] == [
        ("old.rbxm", b"precious")
    ]


@corpus.needed
def test_unknown_xml_type_is_kept_in_xml_alone(tmp_path):
    document = roblox_files.read_document(
        corpus.FORMAT_TESTS / "edge-cases/xml-unknown-type/xml.rbxmx"
    )
    roblox_files.write(document, tmp_path / "kept.rbxmx")
    assert '<Baloney name="hello">' in (tmp_path / "kept.rbxmx").read_text()
    with pytest.raises(RootPartError, match=r"NumberValue\.hello"):
        roblox_files.write(document, tmp_path / "lost.rbxm")


def test_gap_that_cannot_be_filled_is_refused(tmp_path):
    draft = Draft()
    draft.set(draft.add("Sparkles", "A"), types.BOOL, "Enabled", False)
    draft.add("Sparkles", "B")
    with pytest.raises(RootPartError, match=r"Sparkles\.Enabled is saved for some"):
        roblox_files.write(draft.finish()[0], tmp_path / "out.rbxm")


@pytest.mark.parametrize("name", ["CanCollide", "size", "UnscaledVolume", "CollisionGroup"])
@pytest.mark.parametrize("kind", [types.UDIM, types.NUMBER_SEQUENCE, types.CONTENT])
def test_gap_in_a_property_of_the_wrong_type_is_refused(name, kind):
    draft = Draft()
    draft.set(draft.add("MeshPart", "A"), kind, name, kind.zero)
    draft.add("MeshPart", "B")
    with pytest.raises(RootPartError, match=rf"MeshPart\.{name} has the wrong type"):
        binary_writer.write(draft.finish()[0])


def test_model_becomes_a_place_but_a_place_no_model(samples, tmp_path):
    roblox_files.write(
        roblox_files.read_document(samples / "r6.rbxm"), place := tmp_path / "out.rbxl"
    )
    assert load(place).path(load(place).parts[0]) == "Workspace.R6.HumanoidRootPart"
    assert roblox_files.read_document(place).tables_of({"Workspace"})[0].is_service
    with pytest.raises(RootPartError, match="services of a place"):
        roblox_files.write(roblox_files.read_document(place), tmp_path / "out.rbxm")


@pytest.mark.parametrize("suffix", [".rbxm", ".rbxmx"])
def test_names_stay_text(suffix, tmp_path):
    draft, names = Draft(), ['</string>&"]]>', " a\r\nb\t", "\x01頭"]
    for name in names:
        draft.add("Folder", name)
    roblox_files.write(draft.finish()[0], tmp_path / f"out{suffix}")
    assert [own.name for own in Instance(tmp_path / f"out{suffix}").children()] == names


@given(random_models())
def test_any_model_solves_the_same_once_written(model):
    # Each part's colour says which it is. Containers make the file's order another one.
    parts = [
        part._replace(color=(at, 0, 0), container=1 + at % 2 if part.container is None else 0)
        for at, part in enumerate(model.parts)
    ]
    parts = [part._replace(root_priority=min(part.root_priority, 127)) for part in parts]
    model = replace(
        model, parts=parts, containers=[*model.containers, Container("Even"), Container("Odd")]
    )
    before = solve(model)
    after = solve(extract(roblox_files.parse(binary_writer.write(compose(before).document))))
    was = [part.color[0] for part in after.model.parts]
    for at, (parent, joint) in enumerate(zip(after.parent, after.joint, strict=True)):
        assert before.parent[was[at]] == (None if parent is None else was[parent])
        assert (
            joint is None
            or after.model.joints[joint].class_name
            == model.joints[before.joint[was[at]]].class_name
        )


@pytest.mark.parametrize("name", ["r6", "r15", "car", "two_anchors"])
def test_what_we_write_is_what_roblox_declares(name, samples):
    assert_as_roblox_declares(samples / f"{name}.rbxm")
