// The official JavaScript client for A2A 1.0, with its default settings.

import assert from "node:assert/strict";
import test from "node:test";
import { GetTaskRequest, SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { Root } from "./root.js";

test("the JavaScript SDK takes a task from dispatch to completion", async (context) => {
  const root = new Root();
  context.after(() => root.remove());
  const token = root.run("token", "add", "AZL").trim();
  const options = { serviceParameters: { Authorization: `Bearer ${token}` } };
  const client = await new ClientFactory().createFromUrl(new URL(await root.serve()).origin);
  const request = SendMessageRequest.fromJSON({
    message: {
      messageId: "m1",
      role: "ROLE_USER",
      parts: [{ text: "Rebuild the index." }],
      metadata: { skill: "agent-dispatch", to: "BOW" },
    },
  });

  const task = await client.sendMessage(request, options);
  assert.ok("status" in task);
  assert.equal(task.status?.state, TaskState.TASK_STATE_INPUT_REQUIRED);
  for await (const { payload } of client.sendMessageStream(request, options)) {
    if (payload?.$case !== "statusUpdate") continue;
    const state = payload.value.status?.state;
    if (state === TaskState.TASK_STATE_INPUT_REQUIRED) root.run("seal", task.metadata?.decision);
    if (state === TaskState.TASK_STATE_WORKING)
      root.run("send", "--as", "BOW", "--reply-to", task.id, "Rebuilt.");
  }
  const done = await client.getTask(GetTaskRequest.fromJSON({ id: task.id }), options);
  assert.equal(done.status?.state, TaskState.TASK_STATE_COMPLETED);
  assert.equal(done.artifacts[0]?.parts[0]?.content?.value, "Rebuilt.");
});
