import pytest

from tuilab.errors import UsageError
from tuilab.model.replies import (
    Ask,
    Call,
    Edit,
    Hold,
    HttpError,
    McpCall,
    Parallel,
    Repeat,
    Run,
    Say,
    SubAgent,
)
from tuilab.model.script import CLOSING, Script
from tuilab.model.wire import Message

ASSISTANT = Message("assistant")


def user(text):
    return Message("user", text)


def result(call_id):
    return Message("tool", "output", call_id)


@pytest.fixture
def script():
    return Script()


def ask(script, *messages):
    binding = script.route(messages)
    reply = binding.next_reply()
    binding.count_answer()
    return reply


def start_call(script, prompt, *later_replies):
    binding = script.bind(prompt, [Run("true"), *later_replies])
    assert ask(script, user(prompt)) == Run("true")
    return script.new_call_id(binding)


def test_replies_come_in_turn_and_then_the_closing_answer(script):
    call = start_call(script, "go", Say("second"))
    assert ask(script, user("go"), ASSISTANT, result(call)) == Say("second")
    assert ask(script, user("go"), ASSISTANT, result(call)) == CLOSING


def test_a_prompt_before_the_last_answer_starts_nothing(script):
    binding = script.bind("go", Say("a"))
    assert ask(script, user("go"), ASSISTANT, user("other")) == CLOSING
    assert (binding.asked, binding.started.is_set()) == (0, False)


def test_a_prompt_is_found_rewrapped_inside_other_text(script):
    script.bind("one\ttwo\r\nthree", Say("a"))
    assert ask(script, user("<pasted>one    two\nthree</pasted>")) == Say("a")


def test_an_exact_match_beats_a_later_substring(script):
    script.bind("go", Say("substring"))
    script.bind("start", Say("exact"))
    assert ask(script, user("start"), user("reminder: go on")) == Say("exact")


@pytest.mark.parametrize("tail", [[user("first"), user("second")], [user("first\nsecond")]])
def test_of_prompts_sent_together_the_last_answers_also_on_a_retry(script, tail):
    script.bind("first", Say("passed over"))
    script.bind("second", [HttpError(500), Say("b")])
    assert [ask(script, *tail), ask(script, *tail)] == [HttpError(500), Say("b")]


@pytest.mark.parametrize("kept", [[], [user("first")], [user("first"), user("<aborted>")]])
@pytest.mark.parametrize("sent", ["second", "<prompt>second</prompt>"])
def test_a_cancelled_prompt_may_be_dropped_or_kept(script, kept, sent):
    script.bind("first", [Hold("a"), Say("left over")])
    ask(script, user("first"))
    script.bind("second", Say("b"))
    assert ask(script, *kept, user(sent)) == Say("b")


def test_the_same_prompt_twice_takes_its_bindings_in_order(script):
    script.bind("go", Say("a"))
    script.bind("go", Say("b"))
    assert ask(script, user("go")) == Say("a")
    assert ask(script, user("go"), ASSISTANT, user("go")) == Say("b")


def test_a_finished_prompt_quoted_in_a_reminder_does_not_hide_the_new_one(script):
    script.bind("go", Say("a"))
    ask(script, user("go"))
    script.bind("next", Say("b"))
    assert ask(script, ASSISTANT, user("<prompt>next</prompt>"), user("reminder: go on")) == Say("b")


def test_a_rejected_result_travels_with_the_next_prompt_and_its_retry(script):
    call = start_call(script, "first", Say("left over"))
    script.bind("second", [HttpError(429), Say("b")])
    request = [user("first"), ASSISTANT, result(call), user("second")]
    assert [ask(script, *request), ask(script, *request)] == [HttpError(429), Say("b")]


@pytest.mark.parametrize("form", ["{}", "shell__{}"])
def test_a_result_goes_to_the_prompt_that_made_the_call(script, form):
    call = start_call(script, "first", Say("a"))
    start_call(script, "second", Say("b"))
    assert ask(script, ASSISTANT, result(form.format(call)), user("a reminder")) == Say("a")


def test_a_result_with_no_id_goes_to_the_latest_call(script):
    start_call(script, "first", Say("a"))
    start_call(script, "second", Say("b"))
    assert ask(script, ASSISTANT, result(None)) == Say("b")


def test_a_prompt_in_a_tools_output_starts_nothing(script):
    call = start_call(script, "first", Say("a"))
    script.bind("output", Say("b"))
    assert ask(script, ASSISTANT, result(call)) == Say("a")


def test_unprompted_turns_wait_for_the_running_one_and_come_oldest_first(script):
    script.unprompted(Say("woken"))
    script.unprompted(Say("woken again"))
    call = start_call(script, "build")
    assert ask(script, ASSISTANT, result(call)) == CLOSING
    notice = [ASSISTANT, user("the background command `build` ended")]
    assert [ask(script, *notice) for _ in range(3)] == [Say("woken"), Say("woken again"), CLOSING]


def test_a_turn_that_starts_with_the_result_of_the_agents_own_call_is_unprompted(script):
    script.unprompted(Say("woken"))
    start_call(script, "build")
    assert ask(script, ASSISTANT, result("renamed")) == CLOSING
    assert ask(script, ASSISTANT, result("made-up")) == Say("woken")


def test_repeat_counts_from_one_after_the_replies_before_it(script):
    call = start_call(script, "go", Repeat(lambda count: Run(f"touch {count}")))
    assert [ask(script, ASSISTANT, result(call)) for _ in range(2)] == [Run("touch 1"), Run("touch 2")]


def test_a_prompt_may_have_no_replies(script):
    script.unprompted(Say("woken"))
    script.bind("go", [])
    assert ask(script, user("go")) == CLOSING


def test_a_sub_agents_requests_take_its_own_replies(script):
    call = start_call(script, "go", Say("the parent's"))
    parent = script.route([ASSISTANT, result(call)])
    script.bind_sub_agent(parent, SubAgent("look around", Say("the child's")))
    assert ask(script, user("go"), ASSISTANT, user("Your task: look around")) == Say("the child's")
    assert ask(script, ASSISTANT, result(call)) == Say("the parent's")
    assert [child.parent for child in parent.sub_agents] == [parent]


def test_a_reply_after_the_one_that_ended_the_turn_is_an_error(script):
    script.bind("go", [Say("a"), Run("ls", background=True)])
    ask(script, user("go"))
    with pytest.raises(
        UsageError, match=r"Run\('ls', background=True\), a reply to 'go', was never given: Say"
    ):
        script.check_all_given()


def test_replies_to_a_misspelt_prompt_are_an_error(script):
    script.bind("Make a flie.", Run("touch made"))
    ask(script, user("Make a file."))
    with pytest.raises(UsageError, match="never with that prompt"):
        script.check_all_given()


def test_replies_to_a_sub_agent_that_was_taken_for_a_side_request_are_an_error(script):
    script.bind_sub_agent(script.bind("go", []), SubAgent("look around", Run("ls")))
    script.note_side_request([user("look around")])
    with pytest.raises(UsageError, match="look around"):
        script.check_all_given()


@pytest.mark.parametrize("interrupted", [Hold("a"), Run("sleep 9"), HttpError(500)])
def test_replies_that_an_interruption_left_over_are_no_error(script, interrupted):
    script.bind("go", [interrupted, Say("left over")])
    script.bind("queued, then dropped", Run("ls"))
    script.unprompted(Run("touch woken"))
    ask(script, user("go"))
    script.check_all_given()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Say(3), "Say: text must be a string, not 3"),
        (lambda: Hold(None), "Hold: text"),
        (lambda: Run(["ls"]), "Run: command"),
        (lambda: Run("ls", "yes"), "Run: sandboxed"),
        (lambda: Edit("a.txt", b"x"), "Edit: text"),
        (lambda: Ask("Which?", "ab"), "Ask: options must be a list"),
        (lambda: Call("tool", {"a": {1}}), "must be JSON"),
        (lambda: Parallel(), "one or more"),
        (lambda: Parallel([Run("ls")]), "one or more"),
        (lambda: Repeat("text"), "Repeat: reply"),
        (lambda: Repeat(Say), "Repeat: reply"),
        (lambda: Repeat(str).nth(1), "Repeat: reply"),
        (lambda: Repeat(lambda count: "text").nth(1), "must return one reply"),
        (lambda: Repeat(lambda: Say("a")).nth(1), "raised TypeError"),
        (lambda: HttpError(200), "400 to 599"),
        (lambda: HttpError("quota"), "one of rate_limit, usage_limit"),
        (lambda: Say("a", delay=-1), "Say: delay"),
        (lambda: Say("a", delay=float("nan")), "Say: delay"),
        (lambda: Hold("a", seconds="5"), "Hold: seconds"),
        (lambda: Run("ls", tokens_per_second=0), "Run: tokens_per_second"),
        (lambda: Parallel(Run("ls"), input_tokens=1.5), "Parallel: input_tokens"),
        (lambda: Parallel(Run("ls", reasoning="why")), "give `reasoning` to Parallel"),
        (lambda: McpCall("sleep"), "one of answer, hang"),
        (lambda: SubAgent(" "), "SubAgent: prompt"),
        (lambda: SubAgent("Look.", "hello"), "not 'hello'"),
        (lambda: HttpError(429, {"Retry-After": 1}), "HttpError: headers"),
        (lambda: HttpError(429, {"Retry-After": "1\r\n"}), "HttpError: headers"),
        (lambda: Script().bind("go", "hello"), "not 'hello'"),
        (lambda: Script().bind(" \n", Say("a")), "not blank"),
        (lambda: Script().bind("go", [Repeat(Say("a")), Say("b")]), "must be the last"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake()
