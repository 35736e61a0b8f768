import json

import pytest

from tests.helpers import write


@pytest.fixture
def converge(cli, home):
    """Plan, then apply these texts by profile name and archive every planned note."""

    def run(*flags, code=0, archive=None, **texts):
        packet = cli.json("converge", "plan", *(flag for flag in flags if flag == "--shared"))
        digests = {profile["path"]: profile["digest"] for profile in packet["profiles"]}
        profiles = []
        for name, text in texts.items():
            path = (
                packet["core_path"] if name == "core" else f"{packet['context_folder']}/{name}.md"
            )
            profiles.append({"path": path, "based_on": digests.get(path), "text": text})
        if archive is None:
            archive = [{"path": n["path"], "based_on": n["digest"]} for n in packet["notes"]]
        file = write(home, "proposal.json", json.dumps({"profiles": profiles, "archive": archive}))
        return cli.json("converge", "apply", "--file", file, *flags, code=code)

    return run
