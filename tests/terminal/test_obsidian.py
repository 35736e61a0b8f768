import re

import yaml

from tests.helpers import ACTIVE, write


def header_of(file):
    return yaml.safe_load(file.read_text().split("---\n")[1])


def test_a_new_vault_has_views_of_properties_that_its_records_have(cli, root):
    task = header_of(root / cli.json("task", "add", "Replace the router")["path"])
    note = header_of(root / cli.json("remember", "Deploy day")["path"])
    records = {"Open tasks": task, "Tasks by owner": task, "Recent notes": note}

    for file in root.rglob("*.base"):
        [view] = yaml.safe_load(file.read_text())["views"]
        used = re.findall(r"note\.(\w+)|'(\w+) [=!]=", file.read_text())
        assert {"".join(names) for names in used} <= set(records.pop(view["name"]))

    assert records == {}


def test_properties_and_links_mean_the_same_after_obsidian_saves_them_again(cli, root):
    cli("task", "add", "Take cards")
    cli("task", "add", "Receipts: #1", "--blocked-by", "DIL-1100", "--parent", "DIL-1100")
    cli("remember", "Deploy day", "--text", "Tuesdays.")
    second = cli.json("remember", "Deploy day", "--text", "Thursdays.")["path"]
    before = cli.json("task", "list")["tasks"], cli.json("show", second)["links"]

    for path in (f"{ACTIVE}/DIL-1101.md", second):
        _, header, body = (root / path).read_text().split("---\n", 2)
        saved = yaml.safe_dump(yaml.load(header, yaml.BaseLoader), sort_keys=False)
        write(root, path, f"---\n{saved}---\n{body}")

    assert (cli.json("task", "list")["tasks"], cli.json("show", second)["links"]) == before
    assert header_of(root / second)["related"] == "[[laptop/codex/observations/deploy-day]]"
    cli("validate")
