"""Writing several files at once, beside files that are not ours."""

import stat
import sys
from pathlib import Path

import pytest

from rootpart.core import files
from rootpart.core.errors import RootPartError


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def write_all(folder, names):
    with files.all_or_none() as outputs:
        for name in names:
            outputs.path_for(folder / name).write_text("new")


@pytest.mark.parametrize("locked", "abc")
def test_file_that_cannot_be_replaced_leaves_all_as_they_were(locked, tmp_path, monkeypatch):
    for name in "ac":
        (tmp_path / name).write_text("old")
    replace = Path.replace

    def refuse(source, target):
        if locked in (source.name, target.name):
            raise PermissionError(13, "In use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(RootPartError, match=f"{locked}: cannot write it: in use"):
        write_all(tmp_path, "abc")
    assert contents(tmp_path) == {"a": "old", "c": "old"}


def test_folder_in_the_way_stops_every_file(tmp_path):
    (tmp_path / "b").mkdir()
    with pytest.raises(RootPartError, match="b: cannot write it: it is not a file"):
        write_all(tmp_path, "ab")
    assert contents(tmp_path) == {}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_replaced_files_keep_their_modes_and_links(tmp_path):
    modes = {"a": 0o600, "b": 0o664, "c": 0o444}
    for name, mode in modes.items():
        (tmp_path / name).touch()
        (tmp_path / name).chmod(mode)
    (tmp_path / "link").symlink_to("c")
    write_all(tmp_path, ["a", "b", "link"])
    assert contents(tmp_path) == dict.fromkeys([*modes, "link"], "new")
    assert {name: stat.S_IMODE((tmp_path / name).stat().st_mode) for name in modes} == modes
    assert (tmp_path / "link").is_symlink()


def test_side_file_steps_around_what_is_not_ours(tmp_path):
    def chosen():
        return files.side_file(tmp_path / "a.txt", lambda path: path.read_text() == "ours").name

    assert chosen() == "a.txt"
    (tmp_path / "a.txt").write_text("theirs")
    (tmp_path / "a-2.txt").mkdir()
    (tmp_path / "a-3.txt").write_text("ours")
    assert chosen() == "a-3.txt"
