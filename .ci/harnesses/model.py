"""A scripted model on loopback. It speaks the APIs of OpenAI, Gemini and Anthropic."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
SUMMARY = "<state_snapshot>Work goes on.</state_snapshot>"


@dataclass
class Call:
    """A tool of the harness's own, or with `is_mcp` one of loom's."""

    name: str
    arguments: Json | str
    is_mcp: bool = False


# A text ends the turn. A function is given the request, and says what to do.
Step = Call | str | Callable[[str], Call | str]


@dataclass
class Script:
    steps: list[Step]
    url: str = ""
    output: str = ""
    # What the model was shown before each step.
    requests: list[str] = field(default_factory=list)

    def answer(self, request: Json) -> Call | str:
        # A harness also asks for titles and the like, with no tools.
        if not any(request.get("tools") or []):
            return "OK"
        self.requests.append(json.dumps(request))
        step = self.steps.pop(0) if self.steps else "Past the end of the script."
        return step(self.requests[-1]) if callable(step) else step


def openai(step: Call | str, number: int) -> list[Json]:
    item: Json = {"call_id": f"call_{number}"}
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item |= {"type": "custom_tool_call", "name": step.name, "input": step.arguments}
    else:
        item |= {"type": "function_call", "name": step.name}
        item |= {"arguments": json.dumps(step.arguments)}
        item |= {"namespace": "mcp__loom"} if step.is_mcp else {}
    response = {"id": f"resp_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini(step: Call | str, _: int) -> list[Json]:
    part: Json = {"text": step}
    if isinstance(step, Call):
        name = f"mcp_loom_{step.name}" if step.is_mcp else step.name
        part = {"functionCall": {"name": name, "args": step.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 50_000}}]


def anthropic(step: Call | str, number: int) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": step}
    if isinstance(step, Call):
        name = f"mcp__loom__{step.name}" if step.is_mcp else step.name
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


DIALECTS = {"/responses": openai, ":streamGenerateContent": gemini, "/messages": anthropic}


@contextmanager
def serving(steps: list[Step]) -> Iterator[Script]:
    script = Script(list(steps))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.split("?")[0]
            dialect = next((it for end, it in DIALECTS.items() if path.endswith(end)), None)
            if path.endswith(":generateContent"):
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(gemini(SUMMARY, 0)[0]).encode())
                return
            if dialect is None:
                self.send_error(404)
                return
            events = dialect(script.answer(request), len(script.requests))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        script.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield script
        finally:
            server.shutdown()
