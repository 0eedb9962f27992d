"""An agent loop of your own round the Messages API, with depthwatch as its memory.

Each line of standard input is a prompt. It needs ANTHROPIC_API_KEY and MODEL.
"""

import json
import os
import subprocess
import sys
import urllib.request
import uuid

API = os.environ.get("ANTHROPIC_BASE_URL", "https://api.anthropic.com") + "/v1/messages"
MAX_MESSAGES = int(os.environ.get("MAX_MESSAGES", "40"))
TOOLS = [{"name": "move", "description": "Drive to a waypoint.",
          "input_schema": {"type": "object", "properties": {"waypoint": {"type": "string"}}}}]
SESSION = str(uuid.uuid4())


def hook(name, **fields):
    """Send depthwatch one event. Return what the model is to be told, as content blocks."""
    event = {"hook_event_name": name, "session_id": SESSION, "cwd": os.getcwd(), **fields}
    answer = subprocess.run(["depthwatch", "hook"], input=json.dumps(event), stdout=subprocess.PIPE, text=True).stdout
    if name == "PreCompact" or not answer:  # PreCompact's is plain text, for a summariser
        return []
    context = json.loads(answer).get("hookSpecificOutput", {}).get("additionalContext")
    return [{"type": "text", "text": context}] if context else []


def ask(messages):
    body = {"model": os.environ["MODEL"], "max_tokens": 1024, "tools": TOOLS, "messages": messages}
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-version": "2023-06-01", "content-type": "application/json"}
    with urllib.request.urlopen(urllib.request.Request(API, json.dumps(body).encode(), headers)) as response:
        return json.load(response)["content"]


def move(waypoint):
    return f"arrived at {waypoint}"  # your robot's call goes here


messages, context = [], hook("SessionStart", source="startup")
for prompt in filter(None, map(str.strip, sys.stdin)):
    if len(messages) >= MAX_MESSAGES:  # the simplest compaction: forget everything
        hook("PreCompact", trigger="auto")
        messages, context = [], hook("SessionStart", source="compact")
    content = context + hook("UserPromptSubmit", prompt=prompt) + [{"type": "text", "text": prompt}]
    context = []
    while content:
        messages.append({"role": "user", "content": content})
        reply = ask(messages)
        messages.append({"role": "assistant", "content": reply})
        content = [{"type": "tool_result", "tool_use_id": call["id"], "content": move(**call["input"])}
                   for call in reply if call["type"] == "tool_use"]
        if content:
            content += hook("PostToolUse", tool_name="move")
    text = "".join(block.get("text", "") for block in reply)
    hook("Stop", last_assistant_message=text)
    print(text, flush=True)
hook("SessionEnd", reason="other")
