"""Files of different years, imported into one scene, go out as one file."""

import bpy
import corpus
import pytest

MESH_NAMES = {"MeshContent", "MeshId", "MeshID"}
TEXTURE_NAMES = {"TextureContent", "TextureID"}


def assets(path):
    """What each MeshPart says of its mesh and its texture, under all their names."""
    return sorted(
        (own.name, *[sorted({own.props[n] for n in names & own.props.keys()}) for names in groups])
        for groups in [(MESH_NAMES, TEXTURE_NAMES)]
        for own in corpus.second_reader().read(path)
        if own.cls == "MeshPart"
    )


@corpus.needed
@pytest.mark.parametrize("suffix", [".rbxl", ".rbxlx"])
def test_mesh_id_and_mesh_content_are_one_property(scene, tmp_path, suffix):
    sources = [
        corpus.FILES / name
        for name in ("place_allclasses_cars_bin.rbxl", "char_r15_anchored_root.rbxm")
    ]
    for source in sources:
        bpy.ops.rootpart.import_file(filepath=str(source))
    bpy.ops.rootpart.export_file(filepath=str(path := tmp_path / f"both{suffix}"))
    assert assets(path) == sorted(own for source in sources for own in assets(source))
