"""Real files load, and whatever else is given gets our one error, quickly."""

import os
import struct
import subprocess
import sys
from random import Random

import corpus
import lz4.block
import pytest
import zstandard
from damage import damaged, exercise, seeds
from documents import xml
from hypothesis import given, settings
from hypothesis import strategies as st
from models import shape

from rootpart.core import ReadError, load, solve
from rootpart.core.assemblies import pose
from rootpart.core.dom import limits, roblox_files
from rootpart.core.dom.binary import binary_reader, chunks

HEADER = binary_reader.HEADER.pack(
    binary_reader.MAGIC, binary_reader.SIGNATURE, 0, 2**31 - 1, 2**31 - 1
)
END = chunks.pack(chunks.END, b"</roblox>")


def part(name, properties="", inner=""):
    properties = f'<Properties><string name="Name">{name}</string>{properties}</Properties>'
    return f'<Item class="Part" referent="{name}">{properties}{inner}</Item>'


@corpus.every_roblox_file
def test_real_file_loads_as_the_separate_reader_sees_it(path):
    found, theirs = load(path), corpus.second_reader().read(path)
    assert len(solve(found).root) == len(found.parts)
    assert len(roblox_files.read_document(path).parents) == len(theirs)
    for own in found.parts:
        other = theirs[own.source]
        assert (own.class_name, own.name) == (other.cls, other.name)
        assert own.size == pytest.approx(other.props.get("size", own.size), nan_ok=True)
        assert own.massless == other.props.get("Massless", False)


@corpus.each("files/*_bin.rbx?", "format-tests/*/*/binary.rbx?", folder=corpus.SHARED / "corpus")
def test_binary_and_xml_twins_give_the_same_forest(path):
    twin = path.with_name(path.name.replace("binary", "xml").replace("_bin", "_xml") + "x")
    assert shape(solve(load(path))) == shape(solve(load(twin)))


@corpus.each(
    "vehicle_bus_weld_loops.rbxmx", "char_r15_adonis.rbxmx", "place_animconstraint_zstd.rbxl"
)
def test_active_joints_of_real_rigs_hold_where_studio_saved_their_parts(path):
    forest = solve(load(path))
    active = [
        joint for joint, why in zip(forest.model.joints, forest.reason, strict=True) if not why
    ]
    assert active
    assert all(pose.is_small(pose.gap(forest.model, joint)) for joint in active)


def test_columns_are_decoded_only_on_demand(tmp_path):
    path = tmp_path / "odd.rbxmx"
    path.write_text(xml(part("A", '<float name="Reflectance">shiny</float>')))
    assert load(path).parts[0].name == "A"


def test_old_spellings_are_read(tmp_path):
    ends = '<Ref name="Part0">A</Ref><Ref name="part1">B</Ref>'
    weld = f'<Item class="Weld"><Properties>{ends}</Properties></Item>'
    size = '<Vector3 name="Size"><X>9</X><Y>1.#INF</Y><Z>1</Z></Vector3>'
    path = tmp_path / "old.rbxmx"
    path.write_text(xml(part("A", size, weld), part("B", '<string name="Note">\x01&#2;</string>')))
    assert solve(load(path)).reason == (None,)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ('\n<?xml version="1.0" encoding="utf-8"?>\n' + text).encode(),
    ],
)
def test_file_saved_by_a_windows_editor_reads_the_same(save, tmp_path):
    text = xml(part("Tête 頭"), "\n", part("a.b"))
    (tmp_path / "SAVED.RBXMX").write_bytes(save(text))
    assert [own.name for own in load(tmp_path / "SAVED.RBXMX").parts] == ["Tête 頭", "a.b"]


def _lie(size, body):
    return HEADER + struct.pack("<4sII4x", b"INST", len(body), size) + body + END


BAD = {
    "empty": (b"", "it is empty"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(99), "not a Roblox model"),
    "page": (b"<html></html>", "not a Roblox model"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    "cut": (HEADER + b"INST", "cut short"),
    "line ends": (HEADER.replace(b"\r\n", b"\n") + END, "as if it were text"),
    "cut xml": (xml(part("A")).encode()[:-20], "XML is damaged"),
    "conflict": (xml("\n<<<<<<< HEAD\n", part("A")).encode(), "merge conflict"),
    "entities": (b'<!DOCTYPE a [<!ENTITY b "c">]><roblox>&b;</roblox>', "DOCTYPE"),
    "wrong type": (
        xml(part("A", '<string name="size">big</string>')).encode(),
        "Part.size should be Vector3",
    ),
    "deep": (xml('<Item class="Folder">' * 1100, "</Item>" * 1100).encode(), "1,000 levels"),
    "too big": (_lie(2**32 - 1, b"x"), "1,024 MiB"),
    "lz4 lie": (
        _lie(2**29, lz4.block.compress(bytes(9), store_size=False)),
        "not as long as its header says",
    ),
    "zstd bomb": (_lie(99, zstandard.compress(bytes(2**27))), "not as long as its header says"),
    "many": (
        HEADER + chunks.pack(b"INST", struct.pack("<II4sBI", 0, 4, b"Part", 0, 2**31)) + END,
        "2,000,000 instances",
    ),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_file_gets_one_line_that_names_it_and_the_cause(case, tmp_path):
    data, cause = BAD[case]
    (path := tmp_path / "bad.rbxm").write_bytes(data)
    with pytest.raises(ReadError) as caught:
        load(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert cause in str(caught.value) and "\n" not in str(caught.value)


def test_header_that_lies_about_its_counts_is_ignored():
    assert roblox_files.parse(HEADER + END).parents == []


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_files_past_a_limit_are_refused_within_little_memory(tmp_path):
    for case in ("too big", "lz4 lie", "zstd bomb", "many"):
        (tmp_path / f"{case}.rbxm").write_bytes(BAD[case][0])
    with open(tmp_path / "huge.rbxl", "wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    (tmp_path / "many.rbxlx").write_text(xml('<Item class="Folder"/>' * (limits.INSTANCES + 1)))
    (tmp_path / "tags.rbxlx").write_bytes(b"<roblox>" + b"<" * limits.MARKS)
    command = [
        "sh",
        "-c",
        'ulimit -v 400000 && exec "$@"',
        "-",
        sys.executable,
        "-m",
        "rootpart.cli",
        "tree",
    ]
    for path in tmp_path.iterdir():
        result = subprocess.run(
            [*command, path],
            capture_output=True,
            text=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        assert result.returncode == 2
        assert "the limit of" in result.stderr or "its header says" in result.stderr


@settings(max_examples=10 * settings().max_examples)
@given(st.integers(0, 2**32).map(Random))
def test_damaged_file_loads_or_gives_our_one_error(random):
    assert exercise(damaged(random, random.choice(seeds()))) in ("loaded", "refused")
