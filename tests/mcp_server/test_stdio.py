"""The real command, with the SDK's client on its stdio."""

import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.helpers import SCRIPTS, spawn


def agent(root, machine, assistant):
    flags = ["--base", str(root), "--machine", machine, "--assistant", assistant]
    launcher = str(SCRIPTS / "dil")
    return Client(
        StdioServerParameters(command=launcher, args=["mcp", *flags], env=dict(os.environ))
    )


async def call(client, tool, **arguments):
    reply = await client.call_tool(tool, arguments)
    assert not reply.is_error, reply
    return reply.structured_content


def test_one_agent_hands_over_and_another_finishes(root):
    async def story():
        async with agent(root, "laptop", "codex") as a:
            await call(a, "remember", title="Staging port", text="Staging listens on port 5544.")
            shared = (await call(a, "promote", ref="Staging port"))["path"]
            task = (await call(a, "task_add", title="Migrate staging"))["id"]
            await call(a, "task_claim", id=task)
            await call(a, "task_handoff", id=task, to="server/gemini", steps=["Run the migration"])

            async with agent(root, "server", "gemini") as b:
                start = (await call(b, "context"))["text"]
                assert task in start
                assert "laptop/codex" in start
                found = await call(b, "recall", query="which port does staging use?")
                assert found["results"][0]["path"] == shared
                picked = await call(b, "task_claim", id=task, action="pickup")
                assert picked["about"]["pending_steps"] == ["Run the migration"]
                assert (await a.call_tool("task_update", {"id": task, "status": "done"})).is_error
                await call(b, "task_update", id=task, status="done", note="Migrated.")
                assert (await call(b, "validate"))["ok"]

            [row] = (await call(a, "task_list", status="done"))["tasks"]
            assert (row["id"], row["owner"]) == (task, "gemini")

    asyncio.run(story())


def test_a_folder_that_is_no_vault_stops_the_start_with_nothing_on_stdout(home):
    ran = spawn("mcp", "--base", home, code=4)
    assert (ran.out, "dil init" in ran.err) == ("", True)
