"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from rootpart.cli.commands import main
from rootpart.core.checks.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


@pytest.fixture
def in_copy(samples, tmp_path, monkeypatch):
    shutil.copytree(samples, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("scene", "in_copy")
def test_python_examples_run():
    for block in blocks("python.md", "python"):
        exec(block, {})
    assert Path("rig.rbxm").exists()


@pytest.mark.usefixtures("in_copy")
def test_commands_on_the_samples_run():
    lines = "".join(blocks("roots.md", "sh")).splitlines()
    assert {main(shlex.split(line, comments=True)[1:]) for line in lines} == {0}


def test_example_settings_are_valid(tmp_path):
    (file := tmp_path / "rootpart.toml").write_text(*blocks("checks.md", "toml"))
    assert Settings.read(file).roots_for(str(tmp_path / "vehicles" / "car.rbxm"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
