"""Each script is loaded into its real shell, which is then asked to complete a line."""

import subprocess

import pytest

from tests.helpers import write

LINES = {
    "dil reme": "remember",
    "dil task clai": "claim",
    "dil task add Fix --prior": "--priority",
    "dil task set DIL-1100 --status blo": "blocked",
    "dil import markdown not": "notes",
}
ASK = {
    "bash": """. ./_dil
        for line; do
            COMP_WORDS=($line) COMP_LINE=$line COMP_POINT=${#line} COMPREPLY=()
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _shtab_dil
            echo "${COMPREPLY[@]}"
        done""",
    "fish": "source _dil; for line in $argv[2..]; complete -C $line | cut -f1; end",
    # zsh completes only on a terminal, so a second one runs inside a pseudo-terminal.
    "zsh": r"""zmodload zsh/zpty
        zpty inner zsh -f
        zpty -w inner 'fpath+=$PWD; autoload compinit; compinit -Du; dil() { echo "<$@[-1]"">" }'
        for line; do
            zpty -w inner "$line"$'\t'
            zpty -r inner shown '*<[a-z/-]*>*'
            echo ${${shown##*<}%%>*}
        done
        zpty -d inner""",
}


@pytest.mark.parametrize("shell", ASK)
def test_commands_options_and_values_complete(cli, program, home, shell):
    write(home, "_dil", cli("completion", shell).out)
    (home / "notes").mkdir()

    command = [program(shell), "-c", ASK[shell], shell, *LINES]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert [word.rstrip("/") for word in ran.stdout.split()] == list(LINES.values()), ran.stderr
