"""The skill and the Claude Code plugin stay true to the commands."""

import json
import re
import shlex

import dil
from dil.cli.catalog import COMMANDS
from dil.cli.parser import parser_for
from dil.markdown import frontmatter
from tests.helpers import CHECKOUT, spawn

SKILL = (CHECKOUT / "skills/dil/SKILL.md").read_text()


def test_the_skills_header_suits_every_host():
    fields = frontmatter.parse(SKILL).fields

    assert list(fields) == ["name", "description"]
    assert fields["name"] == "dil" and len(fields["description"]) <= 1024


def test_the_skills_examples_run_as_written(cli):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", SKILL)

    for line in "".join(blocks).splitlines():
        cli(*shlex.split(line)[1:])

    assert cli.json("task", "list", "--all")["tasks"][0]["status"] == "done"


def test_every_command_and_flag_that_the_skill_names_exists():
    flags = set()
    for mention in re.findall(r"(?:`|\n)dil ([a-z]+)( [a-z]+)?", SKILL):
        command = "".join(mention) if "".join(mention) in COMMANDS else mention[0]
        flags |= set(re.findall(r"--[a-z-]+", parser_for(command).format_help()))

    assert set(re.findall(r"--[a-z][a-z-]+", SKILL)) <= flags


def test_the_plugin_runs_this_checkout(root):
    plugin = json.loads((CHECKOUT / ".claude-plugin/plugin.json").read_text())
    [listed] = json.loads((CHECKOUT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    command = plugin["hooks"]["SessionStart"][0]["hooks"][0]["command"]

    ran = spawn("-c", command, script="/bin/sh", env={"CLAUDE_PLUGIN_ROOT": str(CHECKOUT)})

    assert "laptop/claude-code" in json.loads(ran.out)["hookSpecificOutput"]["additionalContext"]
    assert (plugin["name"], plugin["version"]) == (listed["name"], dil.__version__)
