import asyncio
import json

import pytest
from mcp import Client

import dil
from dil.mcp.server import make_server


class Session:
    """One server, called through the SDK's client in this process. It checks each reply's size."""

    def __init__(self, root, assistant, project=None):
        self.server = make_server(lambda _: dil.open_vault(root, assistant=assistant), project)

    def ask(self, question):
        async def connected():
            async with Client(self.server) as client:
                return await question(client)

        return asyncio.run(connected())

    def __call__(self, tool, *, fails=False, **arguments):
        reply = self.ask(lambda client: client.call_tool(tool, arguments))
        assert len(reply.model_dump_json()) <= 20_000
        assert bool(reply.is_error) == fails, reply
        data = json.loads(reply.content[0].text)
        assert fails or reply.structured_content == data
        return data["error"] if fails else data


@pytest.fixture
def session(root):
    return lambda assistant="codex", project=None: Session(root, assistant, project)


@pytest.fixture
def call(session):
    return session()
