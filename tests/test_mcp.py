"""`pageai mcp`, through the SDK's own client."""

import base64
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from mcp import Client, StdioServerParameters

from .support.driving import PAGEAI, project_in


@pytest.fixture
def project(tmp_path):
    with project_in(tmp_path) as project:
        yield project.without_plugins()


def talk(project, conversation):
    async def connect():
        server = StdioServerParameters(
            command=PAGEAI[0], args=[*PAGEAI[1:], "mcp"], env=project.env, cwd=project.folder.parent
        )
        async with Client(server, read_timeout_seconds=90) as client:
            await conversation(client)

    # In a thread, because sync Playwright may already hold this one's event loop.
    with ThreadPoolExecutor() as pool:
        pool.submit(anyio.run, connect).result()


def click(selector):
    return {"calls": [{"name": "click", "arguments": {"selector": selector}}]}


def test_an_agent_drives_a_run_and_leaving_stops_the_next(project):
    async def conversation(client):
        async def text_of(tool, arguments, *, fails=False):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == fails, result
            return result.content[0].text

        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {"start", "do", "answer", "show", "stop"}
        assert "No drive" in await text_of("show", {}, fails=True)
        assert "not a folder" in await text_of("start", {"arguments": [], "folder": "nowhere"}, fails=True)

        start = {"arguments": ["test_it.py"], "folder": project.folder.name}
        assert "FIRST VIEW" in await text_of("start", start)
        assert "no tool 'clack'" in await text_of("do", {"calls": [{"name": "clack"}]}, fails=True)
        question, image = (await client.call_tool("do", click("e1"))).content
        assert "Which colour?" in question.text
        assert base64.b64decode(image.data) == b"PNG"
        assert "RESULT red" in await text_of("answer", {"text": "red"})
        assert "RULES" in await text_of("show", {})
        ending = await text_of("do", click("right"))
        assert "1 passed" in ending and "exit status 0" in ending

        await text_of("start", start)
        assert "exit status 2" in await text_of("stop", {})
        assert "FIRST VIEW" in await text_of("start", start)

    talk(project, conversation)
    project.wait_until_clean(project.pids())
