"""Drives `loom serve` with the official A2A SDK. Usage: a2a_client.py LOOM NEW-FOLDER"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import httpx
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.client.errors import A2AClientJSONRPCError
from a2a.types import (
    Message,
    Part,
    Role,
    Task,
    TaskIdParams,
    TaskQueryParams,
    TaskState,
    TaskStatusUpdateEvent,
    TextPart,
)
from a2a.utils import get_message_text, get_text_parts

LOOM, ROOT = sys.argv[1], Path(sys.argv[2])
ENV = {name: value for name, value in os.environ.items() if not name.startswith("LOOM_")}
TASK_NOT_CANCELABLE = -32002


def loom(*args: str) -> str:
    return subprocess.check_output([LOOM, *args], cwd=ROOT, env=ENV, text=True).strip()


def message(text: str, **metadata: str) -> Message:
    parts = [Part(TextPart(text=text))]
    return Message(message_id=str(uuid4()), role=Role.user, parts=parts, metadata=dict(metadata))


def decision(task: Task) -> str:
    assert task.metadata
    return str(task.metadata["decision"])


async def stream_to_completion(client: Client) -> Task:
    states = []
    request = message("Rebuild the index.", skill="agent-dispatch", to="BOW")
    async for event in client.send_message(request):
        assert isinstance(event, tuple)
        task, update = event
        if not isinstance(update, TaskStatusUpdateEvent):
            continue
        states.append((update.status.state, update.final))
        if update.status.state == TaskState.input_required:
            loom("seal", decision(task), "--condition", "At night.")
        elif update.status.state == TaskState.working:
            loom("send", "--as", "BOW", "--reply-to", task.id, "Rebuilt.")
    assert states == [
        (TaskState.input_required, False),
        (TaskState.working, False),
        (TaskState.completed, True),
    ], states
    assert task.artifacts and get_text_parts(task.artifacts[0].parts) == ["Rebuilt."]
    assert task.status.message and "At night." in get_message_text(task.status.message)
    return task


async def query(client: Client, task: Task) -> None:
    stored = await client.get_task(TaskQueryParams(id=task.id, history_length=1))
    assert (stored.status, stored.artifacts) == (task.status, task.artifacts)
    assert [get_message_text(said) for said in stored.history or []] == ["Rebuilt."]
    request = message("How does it stand?", skill="status-query", item=task.id)
    [answer] = [event async for event in client.send_message(request)]
    assert isinstance(answer, Message) and "completed" in get_message_text(answer)


async def hand_off(client: Client) -> Task:
    request = message("Take over the release.", skill="agent-handoff", to="BOW")
    [event] = [event async for event in client.send_message(request)]
    assert isinstance(event, tuple) and event[0].status.state == TaskState.input_required
    return event[0]


async def cancel(client: Client, task: Task) -> None:
    canceled = await client.cancel_task(TaskIdParams(id=task.id))
    assert canceled.status.state == TaskState.canceled
    try:
        await client.cancel_task(TaskIdParams(id=task.id))
    except A2AClientJSONRPCError as refusal:
        assert refusal.error.code == TASK_NOT_CANCELABLE
    else:
        raise AssertionError("a task was canceled twice")


async def resubscribe_to_a_void(client: Client, held: Task) -> None:
    async for task, update in client.resubscribe(TaskIdParams(id=held.id)):
        if update is None:
            loom("void", decision(task), "--reason", "Not this week.")
    assert task.status.state == TaskState.rejected
    assert task.status.message and "Not this week." in get_message_text(task.status.message)


async def drive(origin: str, token: str) -> None:
    async with httpx.AsyncClient(trust_env=False) as http:
        card = await A2ACardResolver(http, origin).get_agent_card()
        skills = [skill.id for skill in card.skills]
        assert skills == ["agent-dispatch", "agent-handoff", "status-query"], skills
        http.headers["Authorization"] = f"Bearer {token}"
        streaming, plain = (
            ClientFactory(ClientConfig(httpx_client=http, streaming=streams)).create(card)
            for streams in (True, False)
        )
        task = await stream_to_completion(streaming)
        await query(streaming, task)
        await query(plain, task)
        await cancel(plain, await hand_off(plain))
        await resubscribe_to_a_void(streaming, await hand_off(plain))


def main() -> None:
    ROOT.mkdir()
    loom("init", "--agents", "AZL,BOW")
    with (ROOT / "loom.yaml").open("a") as settings:
        settings.write("captain: {unsigned: true}\n")
    token = loom("token", "add", "AZL")
    command = [LOOM, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, env=ENV, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            origin = server.stdout.readline().split("/?")[0]
            asyncio.run(asyncio.wait_for(drive(origin, token), timeout=120))
        finally:
            server.terminate()
    loom("validate")
    loom("verify")
    print("a2a: the SDK dispatched, streamed through a seal, queried and canceled")


if __name__ == "__main__":
    main()
