"""The command line, as its users call it."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import corpus
import pytest
from documents import differences, item, xml
from models import chain, cube

from rootpart.cli import jobs
from rootpart.cli.commands import main
from rootpart.cli.runner import Runner
from rootpart.core import Container, Model, Part, solve
from rootpart.core.convert.write_model import compose
from rootpart.core.dom import roblox_files
from rootpart.core.rigging.block_rigs import stock_rig
from rootpart.core.rigging.joining import new_joint

HOSTILE = '<script>"&\\\n::error::100%\x1b[0m'


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        code = main([str(argument) for argument in arguments])
        return (code, *capsys.readouterr())

    return call


def save(model, name):
    roblox_files.write(compose(solve(model)).document, name)
    return name


def swordsman(name="Sword", length=15):
    rig = stock_rig("R6")
    rig = replace(rig, parts=[*rig.parts, Part(name, (0.5, length, 3), container=0)])
    return replace(rig, joints=[*rig.joints, new_joint(rig, "Weld", 3, 7)])


def rules(out):
    return [found["rule"] for file in json.loads(out)["files"] for found in file["findings"]]


def test_tree_json_has_the_public_shape(run, samples):
    code, out, _ = run("tree", samples / "r6.rbxm", "--format", "json")
    report = json.loads(out)
    head, neck = report["parts"][2], report["joints"][1]
    assert (code, report["schema"]) == (0, 1)
    assert (
        head.items() >= {"path": "R6.Head", "root": 0, "parent": 1, "joint": 1, "mass": 1.4}.items()
    )
    assert (
        neck.items()
        >= {"class": "Motor6D", "part0": 1, "part1": 2, "active": True, "reason": None}.items()
    )
    assert (
        report["assemblies"][0].items()
        >= {"root": 0, "decided_by": "size", "anchored": False, "mass": 12.6}.items()
    )


def test_infinite_mass_is_null(run, samples):
    assert (
        json.loads(run("tree", samples / "one_anchor.rbxm", "--format", "json")[1])["assemblies"][
            0
        ]["mass"]
        is None
    )


def test_explain_says_why_and_how_to_change_it(run, samples):
    code, out, _ = run("explain", samples / "car.rbxm", "Chassis")
    assert code == 0
    for phrase in (
        "x20 as a seat",
        "To make Chassis the root",
        "Seat > Chassis",
        "AssemblyMass",
        "4 assemblies linked",
    ):
        assert phrase in out
    assert "Did you mean 'Chassis'" in run("explain", samples / "car.rbxm", "Chasis")[2]


def test_blend_gives_the_same_forest_and_none_of_blenders_chatter(run, samples):
    ours, theirs = (
        json.loads(run("tree", samples / f"car.{kind}", "--format", "json")[1])
        for kind in ("blend", "rbxm")
    )
    assert [own["parent"] for own in ours["parts"]] == [own["parent"] for own in theirs["parts"]]
    assert [own["mass"] for own in ours["parts"]] == pytest.approx(
        [own["mass"] for own in theirs["parts"]]
    )


def test_roblox_files_need_no_blender(samples):
    script = "import sys; sys.modules['bpy'] = None; import rootpart.cli as c; sys.exit(c.main())"
    result = subprocess.run(
        [sys.executable, "-c", script, "tree", samples / "r15.rbxm"], capture_output=True
    )
    assert (result.returncode, b"HumanoidRootPart is the root" in result.stdout) == (0, True)


def test_file_with_no_parts_says_so(run):
    assert "no parts" in run("tree", save(Model(), "empty.rbxm"))[1]


@pytest.mark.parametrize("name", ["bad.rbxm", "bad.blend", "bad.fbx", "bad.glb", "bad.txt"])
def test_foreign_file_gets_one_line_and_exit_code_2(run, tmp_path, name):
    (tmp_path / name).write_text("Dear diary, this is no model.")
    code, out, error = run("tree", name)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert error.startswith(f"rootpart: {name}: ")


def test_exit_codes(run, samples):
    warned = samples / "two_anchors.rbxm"
    assert run("check", samples / "r15.rbxm", "--strict")[0] == 0
    assert (run("check", warned)[0], run("check", warned, "--strict")[0]) == (0, 1)
    assert run("check", save(swordsman(), "a.rbxm"))[0] == 1
    assert (run("check", "missing.rbxm")[0], run("check", "--jobs", "0", warned)[0]) == (2, 2)


def test_one_bad_file_is_reported_and_the_rest_go_on(run, samples, tmp_path):
    (tmp_path / "assets").mkdir()
    for name in ("r6.blend", "r6.rbxm"):
        shutil.copy(samples / name, tmp_path / "assets" / name.upper())
    shutil.copy(samples / "r6.blend", tmp_path / "assets" / "r6.blend1")
    (tmp_path / "assets" / "lfs.rbxm").write_text("version https://git-lfs.github.com/spec/v1\n")
    before = {path: path.read_bytes() for path in (tmp_path / "assets").iterdir()}
    code, out, _ = run("check", "assets", "--format", "json", "--jobs", "2")
    report = json.loads(out)
    assert code == 2
    assert [(os.path.basename(own["file"]), bool(own["error"])) for own in report["files"]] == [
        ("R6.BLEND", False), ("R6.RBXM", False), ("lfs.rbxm", True),
    ]  # fmt: skip
    assert (
        "Git LFS pointer" in report["files"][2]["error"]
        and "backup" in report["skipped"][0]["reason"]
    )
    assert run("check", "assets/*", "--format", "json", "--jobs", "1")[1] == out
    assert {path: path.read_bytes() for path in (tmp_path / "assets").iterdir()} == before


def test_file_that_hangs_or_crashes_its_reader_costs_only_itself(samples):
    worker = (
        "import os, time; from rootpart.cli import jobs, workers; load = jobs.load\n"
        "jobs.load = lambda f: os._exit(9) if 'r6.' in f else "
        "time.sleep(99) if 'r15.' in f else load(f)\n"
        "workers.serve()"
    )
    calls = [(str(samples / f"{name}.rbxm"),) for name in ("r6", "r15", "car")]
    crashed, hung, car = Runner([sys.executable, "-c", worker], 2, timeout=4).each(
        jobs.read_model, calls
    )
    assert "crashed" in crashed.cause and "longer than 4 seconds" in hung.cause
    assert len(car.parts) == 8


def test_tool_is_checked_against_the_characters_of_other_files(run):
    rig = stock_rig("R6")
    save(replace(rig, parts=[part._replace(massless=True) for part in rig.parts]), "ghost.rbxm")
    save(
        Model([cube("Handle", container=0)], containers=[Container("Torch", "Tool")]), "torch.rbxm"
    )
    assert rules(run("check", "torch.rbxm", "--format", "json")[1]) == []
    assert rules(run("check", ".", "--format", "json")[1]) == ["all-massless", "tool-root"]


@pytest.mark.parametrize(
    ("text", "code", "found"),
    [
        ('ignore = ["wrong-root"]', 0, []),
        ('select = ["root-tie"]', 0, []),
        ('[severity]\nwrong-root = "note"', 0, ["wrong-root"]),
        ('select = ["wrong-root"]\n[roots]\n"*.rbxm" = ["R6.Sword"]', 0, []),
        ('\ufeff[roots]\r\n"a.rbxm" = "R6.Nose"\r\n', 1, ["wrong-root", "missing-root"]),
    ],
)
def test_settings(run, tmp_path, text, code, found):
    (tmp_path / "rootpart.toml").write_bytes(text.encode())
    result = run("check", save(swordsman(), "a.rbxm"), "--format", "json")
    assert (result[0], rules(result[1])) == (code, found)


def test_settings_beside_a_file_apply_unless_the_current_folder_has_some(run, tmp_path):
    for folder in ("lax", "plain"):
        (tmp_path / folder).mkdir()
        save(swordsman(), f"{folder}/a.rbxm")
    (tmp_path / "lax" / "rootpart.toml").write_text('ignore = ["wrong-root"]')

    def counts():
        files = json.loads(run("check", "lax", "plain", "--format", "json")[1])["files"]
        return [len(file["findings"]) for file in files]

    assert counts() == [0, 1]
    (tmp_path / "rootpart.toml").touch()
    assert counts() == [1, 1]


def test_roots_apply_to_a_file_that_is_reached_by_a_symbolic_link(run, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "alias").symlink_to("real")
    (tmp_path / "real" / "rootpart.toml").write_text('[roots]\n"a.rbxm" = "R6.Nose"')
    file = save(stock_rig("R6"), "alias/a.rbxm")
    assert rules(run("check", file, "--format", "json")[1]) == ["missing-root"]


@pytest.mark.parametrize(
    ("text", "hint"), [('ignore = ["root-tye"]', "root-tie"), ("selekt = []", "select")]
)
def test_typo_in_settings_gets_the_nearest_name(run, tmp_path, samples, text, hint):
    (tmp_path / "rootpart.toml").write_text(text)
    code, _, error = run("check", samples / "r6.rbxm")
    assert code == 2 and f"Did you mean '{hint}'" in error


def test_baseline_fails_only_on_new_findings(run, tmp_path):
    (tmp_path / "known.json").write_text(
        run("check", save(swordsman(), "a.rbxm"), "--format", "json")[1]
    )
    assert run("check", "a.rbxm", "--baseline", "known.json")[0] == 0
    assert run("check", "a.rbxm", save(swordsman(), "b.rbxm"), "--baseline", "known.json")[0] == 1


def test_diff(run, samples):
    code, out, _ = run("diff", save(swordsman(length=5), "a.rbxm"), save(swordsman(), "b.rbxm"))
    assert code == 1 and "root: R6.HumanoidRootPart -> R6.Sword" in out and "mass: " in out
    out = run("diff", samples / "one_anchor.rbxm", samples / "two_anchors.rbxm")[1]
    assert "split: Row.A into Row.A and Row.D" in out and "inactive (between-anchors)" in out
    assert run("diff", "a.rbxm", "a.rbxm")[0] == 0


def test_convert(run, samples):
    assert run("convert", samples / "car.rbxm", "car.rbxmx")[0] == 0
    assert run("convert", samples / "car.blend", "car.rbxm")[0] == 0
    assert run("diff", "car.rbxmx", "car.rbxm")[0] == 0
    assert "must end in" in run("convert", "car.rbxm", "car.txt")[2]


@pytest.mark.parametrize("suffix", [".rbxm", ".rbxmx"])
def test_convert_keeps_a_model_that_holds_a_workspace(run, tmp_path, suffix):
    (tmp_path / "in.rbxmx").write_text(xml(item("Workspace", inner=item("Part"))))
    assert run("convert", "in.rbxmx", f"out{suffix}")[0] == 0
    assert not differences("in.rbxmx", f"out{suffix}")


def test_every_command_takes_models_nested_to_the_limit(run, tmp_path):
    text = xml('<Item class="Model">' * 1000, item("Part"), "</Item>" * 1000)
    (tmp_path / "deep.rbxmx").write_text(text)
    assert run("convert", "deep.rbxmx", "deep.rbxl")[0] == 0
    for form in ("text", "json", "dot", "html"):
        assert run("tree", "deep.rbxl", "--format", form)[0] == 0
    assert run("explain", "deep.rbxl", "Part")[0] == 0
    assert run("check", "deep.rbxl", "--format", "html")[0] == 0
    assert run("diff", "deep.rbxl", "deep.rbxl")[0] == 0


def test_running_out_of_memory_after_reading_gives_exit_code_2(run, samples, monkeypatch):
    monkeypatch.setattr("rootpart.cli.commands.solve", lambda *_, **__: bytearray(2**62))
    code, _, error = run("tree", samples / "r6.rbxm")
    assert code == 2 and "not enough memory" in error


def test_names_stay_text_in_every_format(run):
    save(swordsman(HOSTILE), "a.rbxm")
    for arguments in (("check",), ("tree",), ("check", "--format", "github")):
        out = run(*arguments, "a.rbxm")[1]
        assert "\x1b" not in out and "\n::error::" not in out
    assert run("check", "a.rbxm", "--format", "github")[1].startswith(
        "::error file=a.rbxm,title=wrong-root::"
    )
    failure = ElementTree.fromstring(run("check", "a.rbxm", "--format", "junit")[1]).find(
        ".//failure"
    )
    assert failure.get("message").startswith('<script>"&')
    assert r'"<script>\"&amp;\\\\n::error' in run("tree", "a.rbxm", "--format", "dot")[1]
    for command in ("tree", "check"):
        tags = []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes, tags=tags: tags.append(
            (tag, dict(attributes))
        )
        parser.feed(run(command, "a.rbxm", "--format", "html")[1])
        assert [tag for tag, _ in tags].count("script") == 1
        assert [tag for tag, _ in tags].count("polygon") == 8
        assert not any({"src", "href"} & attributes.keys() for _, attributes in tags)


def test_long_chain_prints(run):
    parts = [cube(f"P{n}", 2 if n == 0 else 1) for n in range(1500)]
    save(chain(*parts, class_name="Motor6D"), "chain.rbxm")
    assert all(
        run("tree", "chain.rbxm", "--format", kind)[0] == 0
        for kind in ("text", "json", "dot", "html")
    )
    assert "more" in run("explain", "chain.rbxm", "P1499")[1]


@corpus.needed
def test_whole_corpus_is_checked_without_a_crash(run):
    code, out, _ = run("check", corpus.FILES, "--format", "json")
    files = json.loads(out)["files"]
    assert (code, len(files)) == (0, len(list(corpus.FILES.iterdir())))
    assert not any(own["error"] for own in files)
