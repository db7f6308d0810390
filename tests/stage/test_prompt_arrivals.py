from tuilab.model.wire import Message
from tuilab.session.prompts import Prompt, PromptCounter

LONG = "The first line of it.\nThe second line of it."
SCRIPTED = ["Go.", "Go. Then stop.", "Next.", LONG]
ANSWER = Message("assistant")


def arrivals(*requests):
    """Each request is whether the agent was idle before it, and then its messages."""
    counter = PromptCounter()
    return [
        prompt
        for was_idle, *texts in requests
        for prompt in counter.new_in(
            [Message("user", text) if isinstance(text, str) else text for text in texts], SCRIPTED, was_idle
        )
    ]


def test_a_prompt_counts_once_through_retries_and_tool_results():
    result = Message("tool", "Go.", "call_1")
    assert arrivals((True, "Go."), (False, "Go."), (False, "Go.", ANSWER, result)) == [Prompt("Go.")]


def test_a_prompt_counts_twice_in_two_turns_or_in_one_message():
    assert arrivals((True, "Go."), (True, "Go.", ANSWER, "Go.")) == [Prompt("Go.")] * 2
    assert arrivals((True, "Go.Go.")) == [Prompt("Go.")] * 2


def test_an_interrupted_prompt_that_travels_with_the_next_is_not_new():
    assert arrivals((True, "Go."), (True, "Go.", "Next.")) == [Prompt("Go."), Prompt("Next.")]


def test_nor_is_a_failed_one_whose_retry_had_more_messages():
    requests = (True, "Go."), (False, "<a/>", "<b/>", "<c/>", "Go."), (True, "Go.", "Next.")
    assert arrivals(*requests) == [Prompt("Go."), Prompt("Next.")]


def test_one_that_the_agent_forgot_and_was_sent_again_is_new():
    assert arrivals((True, "Go."), (True, "Go.")) == [Prompt("Go.")] * 2


def test_a_prompt_inside_another_was_not_sent():
    assert arrivals((True, "<note/> Go.  Then\nstop.")) == [Prompt("Go. Then stop.")]


def test_lines_that_arrive_apart_are_parts():
    first, second = LONG.splitlines()
    assert arrivals((True, first), (True, first, ANSWER, f"<time/> {second}")) == [Prompt(LONG, "part")] * 2


def test_nothing_is_kept_of_a_prompt_that_is_not_scripted():
    assert arrivals((True, "My secret.")) == [Prompt("", "unscripted")]
