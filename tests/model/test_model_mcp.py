"""The scripted MCP server, through the official client, in both eras of the protocol."""

import anyio
import pytest
from mcp import Client
from mcp.types import ElicitResult

PATIENCE = 30


@pytest.fixture(params=["legacy", "auto"])
def connect(request, model, port, monkeypatch, capfd):
    monkeypatch.setenv("no_proxy", "*")
    model.serve_mcp()
    yield lambda **options: Client(f"http://127.0.0.1:{port}/mcp", mode=request.param, **options)
    assert (model.fault, capfd.readouterr().err) == (None, "")


async def until(condition):
    with anyio.fail_after(PATIENCE):
        while not condition():
            await anyio.sleep(0.01)


def test_tools_answer_fail_and_hang_until_they_are_cancelled(model, connect):
    async def use():
        async with connect() as client:
            assert (await client.call_tool("answer")).content[0].text == "The tool's answer."
            assert (await client.call_tool("fail")).is_error
            async with anyio.create_task_group() as calls:
                calls.start_soon(client.call_tool, "hang")
                await until(lambda: "hanging" in model.mcp_events)
                assert model.mcp_events == ["answered", "failed", "hanging"]
                calls.cancel_scope.cancel()
            await until(lambda: "cancelled" in model.mcp_events)

    anyio.run(use)


def test_what_became_of_a_form_is_noted_without_its_content(model, connect):
    answers = [ElicitResult(action="accept", content={"colour": "secret"})]
    answers += [ElicitResult(action="decline"), ElicitResult(action="cancel")]

    async def fill(*_):
        return answers.pop(0)

    async def use():
        async with connect(elicitation_callback=fill) as client:
            for _ in range(3):
                await client.call_tool("form")

    anyio.run(use)
    assert model.mcp_events[::2] == ["form asked"] * 3
    assert model.mcp_events[1::2] == ["form accepted", "form declined", "form cancelled"]
