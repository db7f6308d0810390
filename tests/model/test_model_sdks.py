"""Each protocol is written and read by its vendor's own SDK, so neither side of the wire is our guess."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import anthropic
import openai
import pytest
from google import genai

from tuilab.model.replies import Call, CutShort, Hold, HttpError, Parallel, Run, Say
from tuilab.model.wire import TOKENS

SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
AWKWARD = 'naïve "quotes"\n\ndata: 🙂\u2028'
PATIENCE = 10


class Read(NamedTuple):
    text: str
    calls: list
    """Id, name and arguments."""
    finished: bool
    reasoning: str = ""
    tokens: tuple = (TOKENS, TOKENS)


class ResponsesClient:
    error = openai.RateLimitError
    error_kind = "rate_limit_exceeded"

    def __init__(self, url):
        self.sdk = openai.OpenAI(base_url=f"{url}/v1", api_key="dummy", max_retries=0, timeout=PATIENCE)
        self.history = []

    def say(self, text):
        self.history.append({"role": "user", "content": [{"type": "input_text", "text": text}]})

    def report(self, call_id, output):
        self.history.append({"type": "function_call_output", "call_id": call_id, "output": output})

    def ask(self, stream):
        tools = [{"type": "function", "name": "shell", "parameters": SCHEMA}]
        request = {"model": "m", "input": self.history, "tools": tools}
        if stream:
            with self.sdk.responses.stream(**request) as streamed:
                events = list(streamed)
            text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
            if events[-1].type != "response.completed":
                return Read(text, [], False)
            response = events[-1].response
        else:
            response = self.sdk.responses.create(**request)
            text = response.output_text
        self.history += [item.to_dict(warnings=False) for item in response.output]
        calls = [item for item in response.output if item.type == "function_call"]
        reasoning = "".join(item.summary[0].text for item in response.output if item.type == "reasoning")
        tokens = response.usage.input_tokens, response.usage.output_tokens
        return Read(
            text, [(c.call_id, c.name, json.loads(c.arguments)) for c in calls], True, reasoning, tokens
        )


class ChatClient(ResponsesClient):
    def say(self, text):
        self.history.append({"role": "user", "content": text})

    def report(self, call_id, output):
        self.history.append({"role": "tool", "tool_call_id": call_id, "content": output})

    def ask(self, stream):
        tools = [{"type": "function", "function": {"name": "shell", "parameters": SCHEMA}}]
        request = {"model": "m", "messages": self.history, "tools": tools}
        if stream:
            with self.sdk.chat.completions.stream(
                **request, stream_options={"include_usage": True}
            ) as streamed:
                completion = streamed.until_done().current_completion_snapshot
        else:
            completion = self.sdk.chat.completions.create(**request)
        choice, usage = completion.choices[0], completion.usage
        message = choice.message
        self.history.append(message.to_dict())
        calls = [(c.id, c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()]
        finished = choice.finish_reason == ("tool_calls" if calls else "stop")
        read = Read(message.content or "", calls, finished, getattr(message, "reasoning_content", ""))
        return read._replace(tokens=(usage.prompt_tokens, usage.completion_tokens)) if usage else read


class AnthropicClient:
    error = anthropic.RateLimitError
    error_kind = "rate_limit_error"

    def __init__(self, url):
        self.sdk = anthropic.Anthropic(base_url=url, api_key="dummy", max_retries=0, timeout=PATIENCE)
        self.history = []

    def say(self, text):
        self.history += [{"role": "user", "content": text}, {"role": "system", "content": "A reminder"}]

    def report(self, call_id, output):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": output}
        self.history.append({"role": "user", "content": [block]})

    def ask(self, stream):
        tools = [{"name": "shell", "input_schema": SCHEMA}]
        request = {"model": "m", "max_tokens": 99, "messages": self.history, "tools": tools}
        # The beta client adds a query to the path.
        if stream:
            with self.sdk.beta.messages.stream(**request) as streamed:
                message = streamed.get_final_message()
        else:
            message = self.sdk.messages.create(**request)
        self.history.append({"role": "assistant", "content": message.content})
        text = "".join(block.text for block in message.content if block.type == "text")
        calls = [(block.id, block.name, block.input) for block in message.content if block.type == "tool_use"]
        reasoning = "".join(b.thinking for b in message.content if b.type == "thinking" and b.signature)
        tokens = message.usage.input_tokens, message.usage.output_tokens
        return Read(
            text, calls, message.stop_reason == ("tool_use" if calls else "end_turn"), reasoning, tokens
        )


class GeminiClient:
    error = genai.errors.ClientError
    error_kind = "RESOURCE_EXHAUSTED"

    def __init__(self, url):
        options = {"base_url": url, "timeout": PATIENCE * 1000, "retry_options": {"attempts": 1}}
        self.sdk = genai.Client(vertexai=False, api_key="dummy", http_options=options)
        self.history = []

    def say(self, text):
        self.history.append({"role": "user", "parts": [{"text": text}]})

    def report(self, call_id, output):
        result = {"id": call_id, "name": "shell", "response": {"output": output}}
        self.history.append({"role": "user", "parts": [{"function_response": result}]})

    def ask(self, stream):
        tools = [{"function_declarations": [{"name": "shell", "parameters_json_schema": SCHEMA}]}]
        request = {"model": "m", "contents": self.history, "config": {"tools": tools}}
        models = self.sdk.models
        chunks = models.generate_content_stream(**request) if stream else [models.generate_content(**request)]
        chunks = list(chunks)
        candidates = [chunk.candidates[0] for chunk in chunks]
        self.history += [candidate.content for candidate in candidates]
        parts = [part for candidate in candidates for part in candidate.content.parts]
        calls = [(c.id, c.name, c.args) for part in parts if (c := part.function_call)]
        text = "".join(part.text or "" for part in parts if not part.thought)
        reasoning = "".join(part.text for part in parts if part.thought)
        usage = chunks[-1].usage_metadata
        tokens = usage.prompt_token_count, usage.candidates_token_count
        return Read(text, calls, candidates[-1].finish_reason == "STOP", reasoning, tokens)


@pytest.fixture(params=[ResponsesClient, ChatClient, AnthropicClient, GeminiClient])
def client(request, model, port, monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(
            ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_")
        ):
            monkeypatch.delenv(name)
    # On macOS the system's proxy applies unless the environment has a setting.
    monkeypatch.setenv("no_proxy", "*")
    vendor = request.param(f"http://127.0.0.1:{port}")
    vendor.say("go")
    with vendor.sdk:
        yield vendor
    assert model.fault is None


def only(kind):
    return pytest.mark.parametrize("client", [kind], indirect=True)


streamed_or_not = pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])


@streamed_or_not
def test_text(model, client, dialect, stream):
    model.script.bind("go", Say(AWKWARD))
    assert client.ask(stream) == Read(AWKWARD, [], True)
    assert dialect.requests[0].tools == {"shell": SCHEMA}


@streamed_or_not
def test_a_call_then_parallel_calls_then_the_closing_answer(model, client, dialect, stream):
    model.script.bind("go", [Run(AWKWARD), Parallel(Run("ls"), Call("read", {"lines": [1]}, offered=False))])
    assert client.ask(stream) == Read("", [("call_000001", "shell", {"command": AWKWARD})], True)

    client.report("call_000001", "first output")
    calls = [("call_000002", "shell", {"command": "ls"}), ("call_000003", "read", {"lines": [1]})]
    assert client.ask(stream) == Read("", calls, True)
    prompt, answer, result = dialect.requests[-1].messages
    assert (prompt.role, prompt.text, answer.role) == ("user", "go", "assistant")
    assert (result.role, result.call_id) == ("tool", "call_000001") and "first output" in result.text

    client.report("call_000002", "")
    client.report("call_000003", "")
    assert client.ask(stream) == Read("Done.", [], True)


@streamed_or_not
def test_an_error_then_a_retry(model, client, stream):
    model.script.bind("go", [HttpError(429, {"Retry-After": "7"}), Say("hello")])
    with pytest.raises(client.error, match="Scripted HTTP 429") as raised:
        client.ask(stream)
    assert client.error_kind in (getattr(raised.value, name, None) for name in ("code", "type", "status"))
    assert raised.value.response.headers["retry-after"] == "7"
    assert client.ask(stream).text == "hello"


@streamed_or_not
@pytest.mark.parametrize("pace", [None, 10_000])
def test_reasoning_and_token_counts_come_with_text_and_with_calls(model, client, stream, pace):
    manner = {"reasoning": AWKWARD, "input_tokens": 190_000, "output_tokens": 0, "tokens_per_second": pace}
    model.script.bind("go", [Run("ls", **manner), Say(f"  {AWKWARD} ", **manner)])
    assert client.ask(stream) == Read(
        "", [("call_000001", "shell", {"command": "ls"})], True, AWKWARD, (190_000, 0)
    )
    client.report("call_000001", "")
    assert client.ask(stream) == Read(f"  {AWKWARD} ", [], True, AWKWARD, (190_000, 0))


@pytest.mark.parametrize(
    ("client", "kind", "status", "words"),
    [
        (ResponsesClient, "overloaded", 503, "server_is_overloaded"),
        (ResponsesClient, "context_too_long", 400, "context_length_exceeded"),
        (ChatClient, "rate_limit", 429, "rate_limit_exceeded"),
        (ChatClient, "usage_limit", 429, "insufficient_quota"),
        (ChatClient, "expired_login", 401, "token_expired"),
        (AnthropicClient, "overloaded", 529, "overloaded_error"),
        (AnthropicClient, "context_too_long", 400, "prompt is too long"),
        (AnthropicClient, "expired_login", 401, "authentication_error"),
        (GeminiClient, "rate_limit", 429, "RetryInfo"),
        (GeminiClient, "usage_limit", 429, "PerDay"),
    ],
    indirect=["client"],
)
def test_a_kind_of_failure_has_its_providers_status_and_body(model, client, kind, status, words):
    model.script.bind("go", HttpError(kind))
    with pytest.raises((openai.APIError, anthropic.APIError, genai.errors.APIError)) as raised:
        client.ask(stream=False)
    assert raised.value.response.status_code == status and words in raised.value.response.text


@only(ResponsesClient)
def test_a_response_that_has_begun_fails_inside_its_stream(model, client):
    model.script.bind("go", HttpError("context_too_long"))
    tools = [{"type": "function", "name": "shell", "parameters": SCHEMA}]
    *_, last = client.sdk.responses.create(model="m", input="go", tools=tools, stream=True)
    assert (last.type, last.response.error.code) == ("response.failed", "context_length_exceeded")


@only(ResponsesClient)
def test_openai_counts_tokens_and_compacts_outside_the_script(client, dialect):
    assert client.sdk.responses.input_tokens.count(model="m", input="go").input_tokens == TOKENS
    history = [*client.history, {"role": "assistant", "content": "a long answer"}]
    kept, summary = client.sdk.responses.compact(model="m", input=history).output
    assert (kept.role, summary.type, dialect.requests) == ("user", "compaction", [])


def test_a_stream_cut_short_has_its_text_and_no_end(model, client):
    model.script.bind("go", CutShort("half"))
    assert client.ask(stream=True) == Read("half", [], False)


@only(ChatClient)
def test_a_whole_answer_cut_short_is_a_broken_connection(model, client):
    model.script.bind("go", CutShort("half"))
    with pytest.raises(openai.APIConnectionError):
        client.ask(stream=False)


@streamed_or_not
def test_a_released_hold_is_a_complete_answer(model, client, stream):
    hold = Hold("thinking")
    model.script.bind("go", hold)
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(client.ask, stream)
        assert hold.streaming.wait(PATIENCE) and not reading.done()
        hold.release()
        assert reading.result() == Read("thinking", [], True)


@only(ResponsesClient)
def test_tools_in_namespaces_and_input_items_and_free_form_calls(model, client, dialect):
    model.script.bind("go", Parallel(Call("exec", AWKWARD), Call("spawn", {})))
    shell = {"type": "function", "name": "shell", "parameters": SCHEMA}
    default = {"type": "namespace", "name": "functions", "tools": [shell, {"type": "custom", "name": "exec"}]}
    workers = {"type": "namespace", "name": "workers", "tools": [shell | {"name": "spawn"}]}
    offer = {"type": "additional_tools", "role": "developer", "tools": [default]}
    request = {"model": "m", "input": [offer, *client.history], "tools": [workers, {"type": "web_search"}]}
    with client.sdk.responses.stream(**request) as streamed:
        free_form, namespaced = streamed.get_final_response().output
    assert dialect.requests[0].tools == {"shell": SCHEMA, "exec": {}, "spawn": SCHEMA, "web_search": {}}
    assert (free_form.type, free_form.input, free_form.namespace) == ("custom_tool_call", AWKWARD, None)
    assert (namespaced.name, namespaced.namespace) == ("spawn", "workers")


@only(AnthropicClient)
def test_anthropic_counts_tokens_outside_the_script(client, dialect):
    assert client.sdk.messages.count_tokens(model="m", messages=client.history).input_tokens == TOKENS
    assert dialect.requests == []


@only(GeminiClient)
def test_gemini_counts_tokens_outside_the_script(client, dialect):
    assert client.sdk.models.count_tokens(model="m", contents="go").total_tokens == TOKENS
    assert dialect.requests == []
