"""Drives `loom serve` with the official SDK for A2A 1.0. Usage: client.py LOOM NEW-FOLDER"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from a2a.client import AuthInterceptor, ClientCallContext, CredentialService, create_client
from a2a.types import (
    GetTaskRequest,
    ListTasksRequest,
    Message,
    Part,
    Role,
    SendMessageRequest,
    TaskState,
)

LOOM, ROOT = sys.argv[1], Path(sys.argv[2])
ENV = {name: value for name, value in os.environ.items() if not name.startswith("LOOM_")}


def loom(*args: str) -> str:
    return subprocess.check_output([LOOM, *args], cwd=ROOT, env=ENV, text=True).strip()


class Token(CredentialService):
    def __init__(self, token: str) -> None:
        self.token = token

    async def get_credentials(
        self, security_scheme_name: str, context: ClientCallContext | None
    ) -> str:
        return self.token


async def drive(origin: str, token: str) -> None:
    """The client keeps its default settings, and learns from the card how to send the token."""
    message = Message(message_id=str(uuid4()), role=Role.ROLE_USER, parts=[Part(text="Rebuild.")])
    message.metadata.update({"skill": "agent-dispatch", "to": "BOW"})
    async with await create_client(origin, interceptors=[AuthInterceptor(Token(token))]) as client:
        states = []
        async for event in client.send_message(SendMessageRequest(message=message)):
            if event.HasField("task"):
                task = event.task
            if not event.HasField("status_update"):
                continue
            states.append(event.status_update.status.state)
            if states[-1] == TaskState.TASK_STATE_INPUT_REQUIRED:
                loom("seal", str(task.metadata["decision"]))
            elif states[-1] == TaskState.TASK_STATE_WORKING:
                loom("send", "--as", "BOW", "--reply-to", task.id, "Rebuilt.")
        assert len(states) == 3 and states[-1] == TaskState.TASK_STATE_COMPLETED, states
        stored = await client.get_task(GetTaskRequest(id=task.id))
        assert stored.artifacts[0].parts[0].text == "Rebuilt."
        listed = await client.list_tasks(ListTasksRequest())
        assert [it.id for it in listed.tasks] == [task.id]


def main() -> None:
    ROOT.mkdir()
    loom("init", "--agents", "AZL,BOW")
    with (ROOT / "loom.yaml").open("a") as settings:
        settings.write("captain: {unsigned: true}\n")
    token = loom("token", "add", "AZL")
    os.environ["no_proxy"] = "127.0.0.1"
    command = [LOOM, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, env=ENV, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            origin = server.stdout.readline().split("/?")[0]
            asyncio.run(asyncio.wait_for(drive(origin, token), timeout=120))
        finally:
            server.terminate()
    print("a2a 1.0: the SDK took a task from dispatch to completion")


if __name__ == "__main__":
    main()
