"""Answer an agent host's hook. `dil install` sets these up; the host's JSON comes on stdin.

session-start prints the context. stop sends the agent back, once, for each new error in a task of
its own. Both always exit 0, so that a failure of ours never breaks the host.
"""

import json

from dil import process
from dil.cli.parser import Args, Parser, vault_of
from dil.errors import DilError
from dil.hosts import hooks
from dil.vault import agent_hosts

EXAMPLE = "dil hook session-start --host claude </dev/null"
VERBATIM = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("event", choices=agent_hosts.HOOKS, help="which hook")
    parser.add_argument("--host", required=True, help=", ".join(agent_hosts.HOSTS))


def run(args: Args) -> hooks.Reply:
    host, payload = agent_hosts.named(args.host), hooks.read_payload()
    args.assistant = hooks.assistant_of(host, payload, args.assistant)
    try:
        if args.event == "stop":
            return hooks.stop(vault_of(args), host, payload)
        return hooks.session_start(vault_of(args), host, payload, args.project)
    except Exception as error:
        # Even a bug of ours must let the session go on. The agent is told, and can tell the person.
        cause = f"{error}. {error.remedy}" if isinstance(error, DilError) else repr(error)
        process.warn(f"dil hook: {cause}")
        notice = f"DIL could not give you its context: {cause}"
        return {} if args.event == "stop" else hooks.start_reply(host, notice)


def render(reply: hooks.Reply) -> str:
    """A host with no hooks of its own gets plain text, for a plugin or a script to pass on."""
    return reply.get("text") or json.dumps(reply, ensure_ascii=False)


def on_error(error: DilError) -> int:
    """Bad usage too exits 0, since a host takes 2 as an order to block."""
    process.warn(f"dil hook: {error.message}. {error.remedy}")
    print("{}")
    return 0
