"""The docs' examples run, and the docs keep up with the code."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import gridexplore
from gridexplore.agents.registry import AGENTS, choose_agent
from gridexplore.levels.kinds import KINDS
from gridexplore.support.options import describe_options

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.parametrize("name", [path.name for path in sorted((ROOT / "docs").glob("how-to-*.md"))])
def test_the_commands_of_a_how_to_page(name, cli, write):
    shutil.copytree(ROOT / "examples", "examples")
    for block in blocks(name, "toml") + blocks(name, "python"):
        write(block.split()[1], block)
    lines = "".join(blocks(name, "sh")).replace("\\\n", "").splitlines()
    assert lines
    for line in lines:
        done = cli("", *shlex.split(line, comments=True)[1:])
        assert done.status == line.endswith("# exits 1"), f"{line}\n{done.err}"


def test_the_python_examples(capsys):
    exec("".join(blocks("python.md", "python")), {})
    assert "@" in capsys.readouterr().out


def test_the_examples_of_extending():
    exec("".join(blocks("extending.md", "python")), scope := {})
    assert scope["run"].progress.regret == 0
    assert not [field for field in gridexplore.Stats._fields if f"`{field}`" not in page("extending.md")]


def test_the_level_examples(write):
    values = [
        gridexplore.solve(write("level.toml", block)).optimal_value() for block in blocks("levels.md", "toml")
    ]
    assert len(values) == 3
    assert min(values) > 0


def test_every_agent_and_option_is_documented():
    text = page("agents.md") + page("neural-agents.md")
    names = {name for agent in AGENTS for name in (agent, *choose_agent(agent).options)}
    assert not {name for name in names if not re.search(rf"`{name}\b", text)}


def test_every_kind_of_level_and_key_is_documented():
    names = {
        name
        for kind, schema in KINDS.items()
        for name in (kind, *(key.name for key in describe_options(schema)))
    }
    assert not {name for name in names if not re.search(rf"[`\"\n\[]{name}\b", page("levels.md"))}


def test_every_link_leads_somewhere():
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", path.read_text("utf-8")):
            assert (path.parent / target).exists(), f"{path.name}: {target}"
