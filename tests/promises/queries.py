"""What must hold of a search for any query at all. Hypothesis and the fuzzer share this."""

import dil
from dil.memory.recall import recall
from dil.memory.remember import Draft, remember

NOTES = {
    "Deploys": 'We use blue-green AND deploy from src/app.py; don\'t use C++ or "quotes".',
    "迁移": "明天迁移数据库到nas服务器",
    "Staging": "The staging database listens on port 5544, since 5 January 2027.",
}


def checker(folder):
    dil.init(folder)
    vault = dil.open_vault(folder, machine="laptop", assistant="codex")
    paths = {remember(vault, Draft(title, text)).path for title, text in NOTES.items()}

    def check(query):
        try:
            found = recall(vault, query)
        except dil.BadInput as error:
            assert error.code == "empty"
        else:
            assert {hit.path for hit in found.results if hit.scope != "_shared"} <= paths
            assert found.total >= len(found.results)

    return check
