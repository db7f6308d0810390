import gc
import json
import queue
import select
import socket
import threading
import traceback
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest

from tuilab.errors import Unsupported, UsageError
from tuilab.model.replies import Ask, Call, Hold, McpCall, Parallel, Repeat, Run, Say, SubAgent
from tuilab.model.server import ScriptedModel
from tuilab.model.transport import MAX_BODY_BYTES, Exchange
from tuilab.model.wire import Request

CHAT = "/v1/chat/completions"
PATIENCE = 10
SECRET = "marker-5f1c"


def chat_body(prompt, tools=("shell",)):
    return json.dumps(
        {
            "stream": True,
            "messages": [{"role": "user", "content": prompt}],
            "tools": [{"type": "function", "function": {"name": name}} for name in tools],
        }
    ).encode()


def send(port, body, path=CHAT, method="POST", headers=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request(method, path, body, headers or {})
        # The response keeps the socket open.
        return connection.getresponse()


def fetch(*args, **kwargs):
    with send(*args, **kwargs) as response:
        return response.status, response.read().decode()


def test_a_side_request_consumes_nothing_and_moves_no_id(model, port):
    binding = model.script.bind("go", Run("ls"))
    assert "A title" in fetch(port, chat_body("go", tools=()))[1]
    assert (binding.asked, model.turn_requests, model.tools) == (0, 0, frozenset())

    answer = fetch(port, chat_body("go", tools=("shell", "read")))[1]
    assert "call_000001" in answer and "turn_000001" in answer
    assert (binding.asked, model.turn_requests, model.tools) == (1, 1, {"shell", "read"})


def test_a_hold_sends_its_text_and_ends_only_when_released(model, port):
    hold = Hold("thinking")
    model.script.bind("go", hold)
    with send(port, chat_body("go")) as response:
        assert b"thinking" in response.read1()
        assert hold.streaming.wait(PATIENCE)
        assert "A title" in fetch(port, chat_body("meanwhile", tools=()))[1]
        assert not select.select([response], [], [], 0.05)[0]
        hold.release()
        assert response.read().endswith(b"[DONE]\n\n")
    assert not hold.dropped.is_set()


def test_a_hold_released_early_is_not_held(model, port):
    hold = Hold("thinking")
    hold.release()
    model.script.bind("go", hold)
    assert fetch(port, chat_body("go"))[1].endswith("[DONE]\n\n")


@pytest.mark.parametrize("reads", [True, False], ids=["closed", "reset"])
def test_hanging_up_on_a_hold_is_noticed_and_is_no_fault(model, port, reads):
    hold = Hold("thinking" * 2000)
    model.script.bind("go", hold)
    with send(port, chat_body("go")) as response:
        assert hold.streaming.wait(PATIENCE)
        if reads:
            response.readline()
    assert hold.dropped.wait(PATIENCE)
    assert model.fault is None


def test_closing_ends_holds_and_silent_connections_and_leaves_nothing(dialect):
    gc.collect()
    before = set(threading.enumerate()), psutil.Process().num_fds()
    listener = socket.create_server(("127.0.0.1", 0))
    address = listener.getsockname()
    model = ScriptedModel(listener, dialect)
    hold = Hold("thinking")
    model.script.bind("go", hold)
    with socket.create_connection(address), send(address[1], chat_body("go")):
        assert hold.streaming.wait(PATIENCE)
        model.close()
        model.close()
        assert set(threading.enumerate()) <= before[0]
    assert psutil.Process().num_fds() <= before[1]
    assert (hold.dropped.is_set(), model.fault) == (False, None)


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        (Parallel(Run("ls"), Ask("Which?", ["a"])), Unsupported, "only runs commands"),
        (Call("shell", "free-form"), UsageError, "must be a dict"),
        (Call("shel", {}), UsageError, "offers no tool 'shel', only shell"),
        (McpCall("answer"), UsageError, "launch with `mcp=True`"),
        (Repeat(lambda count: 1 / 0), UsageError, "ZeroDivisionError"),
    ],
)
def test_a_reply_that_cannot_be_sent_is_a_fault_and_ends_the_turn(model, port, reply, kind, message):
    binding = model.script.bind("go", reply)
    faults_at_start = []
    binding.started.set = lambda: faults_at_start.append(model.fault)
    status, answer = fetch(port, chat_body("go"))
    assert status == 200 and '"finish_reason": "stop"' in answer
    assert type(model.fault) is kind and message in str(model.fault)
    assert faults_at_start == [model.fault]


def test_the_first_fault_is_kept_without_the_requests_content(model, port, dialect, capfd):
    dialect.is_turn = lambda request: {}[request.messages[0].text]
    status, answer = fetch(port, chat_body(SECRET), f"{CHAT}?{SECRET}")
    fetch(port, b"[]")
    assert status == 500 and "KeyError at test_model_server.py" in str(model.fault)
    assert model.fault.__traceback__ is None and model.fault.__context__ is None
    assert SECRET not in answer + "".join(traceback.format_exception(model.fault))
    assert capfd.readouterr().err == ""


def test_a_request_shows_no_content_and_is_not_kept(model, port, dialect):
    model.script.bind("go", Run("ls"))
    fetch(port, chat_body(f"go {SECRET}"), headers={"X-Note": SECRET})
    assert dialect.requests[0].headers["x-note"] == SECRET
    assert SECRET not in repr(dialect.requests[0]) + repr(dialect.requests[0].messages)
    dialect.requests.clear()
    model.close()
    gc.collect()
    kept = [thing for thing in gc.get_objects() if type(thing) is Request and "x-note" in thing.headers]
    assert kept == []


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (f'{{"{SECRET}'.encode(), {}, 400, "not a JSON object"),
        (b"\xff\xfe\xfd", {}, 400, "not a JSON object"),
        (b"{}", {"Content-Encoding": "zstd"}, 415, "compressed"),
        (b"", {"Content-Length": str(MAX_BODY_BYTES + 1)}, 413, "64 MB"),
        (b"%x\r\n" % (MAX_BODY_BYTES + 1), {"Transfer-Encoding": "chunked"}, 413, "64 MB"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(model, port, body, headers, status, cause):
    assert fetch(port, body, headers=headers)[0] == status
    assert cause in str(model.fault) and SECRET not in str(model.fault)


@pytest.mark.parametrize(
    "rest", [b"Content-Length: 9\r\n\r\n{", b"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n"]
)
def test_a_request_abandoned_half_way_is_no_fault(model, port, rest):
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
        connection.sendall(f"POST {CHAT} HTTP/1.1\r\n".encode() + rest)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""
    assert model.fault is None


def test_a_chunked_body_is_read(model, port):
    model.script.bind("go", Say("hello"))
    body = chat_body("go")
    assert "hello" in fetch(port, iter([body[:20], body[20:]]))[1]


@pytest.mark.parametrize(
    ("method", "path", "headers", "status", "noted"),
    [
        ("GET", f"/v1/models?key={SECRET}", {}, 404, "GET /v1/models"),
        ("POST", "/mcp", {}, 404, "POST /mcp"),
        ("GET", "/v1/responses", {"Upgrade": "WebSocket"}, 426, "a WebSocket at /v1/responses"),
    ],
)
def test_what_is_not_served_is_told_to_the_agent_and_noted(model, port, method, path, headers, status, noted):
    for _ in range(2):
        got, body = fetch(port, None, path, method, headers)
        assert (got, json.loads(body)["error"]["message"]) == (
            status,
            f"The scripted model does not serve {noted}.",
        )
    assert (model.unserved, model.fault) == ([noted], None)


def test_a_socket_that_inherits_the_non_blocking_flag_as_on_macos_is_served(model, port, monkeypatch):
    accept, began = socket.socket.accept, threading.Event()

    def accept_as_on_macos(listener):
        connection, address = accept(listener)
        connection.setblocking(listener.getblocking())
        return connection, address

    def read_body(exchange, read=Exchange.read_body):
        began.set()
        return read(exchange)

    def late_body():
        assert began.wait(PATIENCE)
        yield chat_body("go")

    monkeypatch.setattr(socket.socket, "accept", accept_as_on_macos)
    monkeypatch.setattr(Exchange, "read_body", read_body)
    # More than a socket buffers, so that writing has to wait as well.
    model.script.bind("go", Say("long " * 2_000_000))
    assert fetch(port, late_body())[1].endswith("[DONE]\n\n")
    assert model.fault is None


def test_a_paced_reply_waits_before_its_first_word_and_between_the_others(model, port, monkeypatch):
    waits = []
    monkeypatch.setattr(Exchange, "wait", lambda _, seconds: waits.append(seconds))
    model.script.bind("go", Say("one two three", reasoning="well", delay=7, tokens_per_second=4))
    assert '"content": "two "' in fetch(port, chat_body("go"))[1]
    assert waits == [7, 0.25, 0.25, 0.25]


def test_a_hold_with_seconds_ends_by_itself(model, port):
    model.script.bind("go", Hold("thinking", seconds=0.01))
    assert fetch(port, chat_body("go"))[1].endswith("[DONE]\n\n")


def test_observers_hear_of_a_request_and_of_a_hang_up_during_its_delay(model, port):
    heard = queue.Queue()
    model.observers.append(lambda asked: heard.put((asked.outcome, asked.binding, asked.calls)))
    reply = Run("ls", delay=3600)
    binding = model.script.bind("go", reply)
    with send(port, chat_body("go")):
        assert heard.get(timeout=PATIENCE) == ("", binding, {"call_000001": reply})
    assert heard.get(timeout=PATIENCE)[0] == "dropped"


def test_a_request_for_a_summary_takes_no_reply_of_the_turn_that_it_quotes(model, port):
    turn = model.script.bind("go", Run("ls"))
    model.script.compaction(Say("A scripted one"))
    assert "A scripted one" in fetch(port, chat_body("go. Sum it up."))[1]
    assert "A summary" in fetch(port, chat_body("go. Sum it up."))[1]
    assert turn.asked == 0


def test_a_slash_commands_replies_answer_one_request_of_any_text_and_no_later_turn(model, port):
    model.script.slash_command([])
    model.script.slash_command(Say("Compacted"))
    model.script.slash_command(Say("Reviewed"))
    model.script.unprompted(Say("Woken"))
    for prompt, answer in [("Sum it up.", "Compacted"), ("Review this.", "Reviewed"), ("It ended.", "Woken")]:
        assert answer in fetch(port, chat_body(prompt))[1]


def test_only_a_sub_agent_hands_in_its_answer_with_a_call(model, port):
    model.script.bind("go", SubAgent("look", Say("Found it")))
    fetch(port, chat_body("go"))
    child = fetch(port, chat_body("look", tools=("shell", "report")))[1]
    assert '"name": "report"' in child and "Found it" in child
    assert "tool_calls" not in fetch(port, chat_body("other", tools=("shell", "report")))[1]


def test_a_tool_that_is_listed_only_by_its_name_is_offered(model, port):
    model.script.bind("go", Call("Fetch", {}))
    assert '"Fetch"' in fetch(port, chat_body("go\nDeferred tools:\nFetch\nSearch"))[1]
    assert model.fault is None


@pytest.mark.parametrize(
    ("method", "target"), [("CONNECT", "{}"), ("GET", "http://{}/"), ("POST", "http://{}" + CHAT)]
)
def test_as_a_proxy_it_refuses_and_forwards_nothing(model, port, method, target):
    # More than a socket buffers, so that the refusal comes while the client still sends.
    body = bytes(8_000_000) if method == "POST" else None
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert fetch(port, body, target.format(f"127.0.0.1:{other.getsockname()[1]}"), method)[0] == 403
        assert not select.select([other], [], [], 0)[0]
    assert (model.turn_requests, model.fault) == (0, None)


def test_as_a_proxy_it_serves_its_own_url(model, port):
    model.script.bind("go", Say("hello"))
    assert "hello" in fetch(port, chat_body("go"), f"http://127.0.0.1:{port}{CHAT}")[1]
