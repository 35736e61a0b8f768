from pathlib import Path

from benchmarks.speed_cases import CASES
from dil.cli.catalog import COMMANDS
from dil.mcp.server import TOOLS
from dil.scripts.main import OTHER_NAMES, PROGRAMS


def test_the_speed_benchmark_has_a_case_for_every_command_script_and_tool():
    def names(case):
        if case.program == "mcp":
            return [f"MCP {case.arguments['tool']}"]
        words = [Path(case.program).stem, *case.arguments]
        return [OTHER_NAMES.get(words[0]), *(" ".join(words[:count]) for count in (1, 2, 3))]

    wanted = {*PROGRAMS, *(f"dil {name}" for name in COMMANDS), *(f"MCP {name}" for name in TOOLS)}
    assert wanted - {name for case in CASES for name in names(case)} == set()
