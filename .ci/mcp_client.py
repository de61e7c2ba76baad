"""Takes two agents from proposal to keystone with the official MCP client.

Usage: mcp_client.py LOOM ROOT, where ROOT is a folder to make.
"""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

SENTENCE = "Retry three times, then give up."


def connect(loom: str, root: str, agent: str) -> Client:
    server = StdioServerParameters(command=loom, args=["mcp", "--as", agent, "--root", root])
    return Client(server, read_timeout_seconds=120)


async def text(client: Client, tool: str, **arguments: object) -> str:
    result = await client.call_tool(tool, arguments)
    (content,) = result.content
    assert isinstance(content, TextContent) and not result.is_error, result
    return content.text


async def call(client: Client, tool: str, **arguments: object) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(await text(client, tool, **arguments))
    return answer


async def propose(azl: Client) -> list[str]:
    """Proposes and waits. Gives the kinds of answer that came."""
    sent = await call(
        azl, "send", to=["BOW"], topic="retries", agreement=SENTENCE, mode="course-maintenance"
    )
    assert sent["awaiting"] == ["BOW"], sent
    waited = await call(azl, "wait", file=sent["path"])
    return [news["kind"] for news in waited["news"]]


async def consent(bow: Client) -> str:
    """Waits for a proposal and consents. Gives the keystone's id."""
    (news,) = (await call(bow, "wait"))["news"]
    assert SENTENCE in news["text"], news
    assert SENTENCE in await text(bow, "brief")
    acked = await call(bow, "ack", file=news["path"])
    assert acked["state"] == "ratified", acked
    return str(acked["id"])


async def agree(loom: str, root: str) -> str:
    async with connect(loom, root, "AZL") as azl, connect(loom, root, "BOW") as bow:
        tools = {tool.name for tool in (await azl.list_tools()).tools}
        assert tools >= {"send", "ack", "wait", "brief", "query"}, tools
        keystone, answers = await asyncio.gather(consent(bow), propose(azl))
        assert answers == ["ratified"], answers
        (found,) = (await call(azl, "query", in_force=True))["keystones"]
        assert found["id"] == keystone, found
        return keystone


def main(loom: str, root: str) -> None:
    subprocess.run([loom, "init", root, "--agents", "AZL,BOW"], check=True, capture_output=True)
    keystone = asyncio.run(agree(loom, root))
    row = json.loads(Path(root, "keystones/keystones.jsonl").read_text())
    assert (row["id"], row["agreement"]) == (keystone, SENTENCE), row
    print(f"two MCP clients agreed on {keystone}")


if __name__ == "__main__":
    main(*sys.argv[1:])
