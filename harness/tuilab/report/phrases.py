"""What a case did and claimed, in a reader's words, as Markdown. A new verb gets its words here."""

import re
from collections.abc import Iterable, Sequence

from tuilab.report.markdown import code, counted, in_words, phrase, quote
from tuilab.results.steps import Act

BRIEF_WINDOW = 0.5
"""A document says once that an absence was watched for up to this long, and then names only longer times."""

_PHRASES = {
    "launch": "launched the agent",
    "launch_another": "launched another TUI",
    "submit": "sent {text}",
    "queue": "queued {text}",
    "approve": "approved",
    "reject": "declined",
    "choose": "chose {text}",
    "press": "pressed {keys}",
    "press_at_once": "pressed {keys} without waiting",
    "type": "typed {text}",
    "paste": "pasted {text}",
    "click": "clicked {text}",
    "scroll": "turned the wheel by {words}",
    "drag": "dragged the mouse {words}",
    "focus": "turned the terminal's focus {words}",
    "signal": "sent the signal {text}",
    "resize": "resized the terminal to {words}",
    "hang_up": "closed the terminal",
    "pause": "waited {seconds} ({words})",
    "watch_process": "watched {text} for {seconds}",
    "await_steady": "waited until nothing changed",
    "reach": "set up “{words}”",
    "save_screen": "saved the screen {text}",
    "stage_spawn": "started {text}",
    "stage_run": "ran {text}",
    "expect_truth": "the agent is really {words}",
    "expect_text": "{text} shows",
    "expect_gone": "{text} goes away",
    "expect_no_text": "{text} does not show{during}",
    "expect_title": "the title has {text}",
    "expect_style": "{text} has its style",
    "expect_cursor": "the cursor is at {words}",
    "expect_state": "the state is {words}",
    "expect_dialog": "the {first} dialog is open",
    "expect_still": "the state stays {words}{during}",
    "expect_exit": "the TUI exits with status {words}",
    "expect_records": "it records {text}",
    "expect_records_among": "it records {text} among others",
    "expect_no_records": "it records no {either}{during}",
    "expect_process": "{text} runs",
    "expect_process_gone": "{text} ends",
    "expect_process_lives": "{text} keeps running{during}",
    "expect_no_process": "{text} does not run{during}",
    "expect_file": "the file {text} exists",
    "expect_no_file": "there is no file {text}{during}",
    "expect_hook": "the {text} hook fires",
    "expect_no_hook": "the {text} hook does not fire{during}",
    "expect_requests": "the model gets {requests}",
    "expect_no_request": "the model gets no request{during}",
    "use_terminal": "set the terminal to {text}",
    "expect_modes": "the terminal's modes are {text}",
    "expect_link": "there is the link {text}",
    "expect_progress": "the progress is {words}",
    "expect_restored": "the terminal is left as it was found",
    "expect_bell": "the bell rings",
    "expect_notification": "a notification says {text}",
    "expect_clipboard": "the clipboard gets {text}",
    "expect_that": "{words}",
    "assert": "an assertion holds",
}
_WITH_NO_TEXT = {
    "drag": "dragged the mouse",
    "expect_no_records": "it records nothing{during}",
    "expect_notification": "a notification comes",
    "expect_clipboard": "the clipboard is set",
}

_KEY_NAMES = {"Escape": "Esc", "BSpace": "Backspace", "BTab": "Shift+Tab", "DC": "Delete"}
_MODIFIERS = {"C": "Ctrl", "M": "Alt", "S": "Shift"}
_LONGEST_QUOTE = 90
# These keep no text that a pattern matched, and neither format 1 nor the mouse marks one.
_MAY_HIDE_A_PATTERN = ("expect_gone", "expect_no_text", "expect_style", "click", "drag")
_REGULAR_EXPRESSION = re.compile(r"\\.|\(\?|\S\|\S|\[\^?\w[^\]]*\]|\.[*+]|^\^|\S\$$")


def key_name(key: str) -> str:
    """As on a keyboard: `C-c` is Ctrl+C."""
    *modifiers, name = re.split(r"(?<=\b[CMS])-(?=.)", key)
    name = name.upper() if modifiers and len(name) == 1 else _KEY_NAMES.get(name, name)
    return "+".join([*(_MODIFIERS.get(one, one) for one in modifiers), name])


def act_phrase(act: Act) -> str:
    if act.says:
        return phrase(act.says)
    unknown = phrase(act.kind.removeprefix("expect_").replace("_", " ")) + " {text}" * bool(act.args)
    template = (not quoted_text(act) and _WITH_NO_TEXT.get(act.kind)) or _PHRASES.get(act.kind, unknown)
    seconds = f"{act.declared or 0:g} s"
    gap = f", {seconds} apart" if act.kind.startswith("press") and act.declared else ""
    first = "".join(act.args[:1])
    words = template.format(
        text=quoted_text(act) or "the text in question",
        either=in_words([quote(one) for one in act.args], "or"),
        keys=", ".join(code(key_name(key)) for key in act.args),
        words=phrase(" ".join(act.args)),
        first=phrase(first),
        requests=counted(int(first), "request") if first.isdecimal() else "a request",
        seconds=seconds,
        during=window_phrase([act]),
    )
    return words + gap


def quoted_text(act: Act) -> str:
    """Empty where there is only a pattern, or too much to quote."""
    if act.seen:
        seen = act.seen.strip()
        return quote(seen) if seen and "\n" not in seen and len(seen) <= _LONGEST_QUOTE else ""
    if act.pattern or (act.kind in _MAY_HIDE_A_PATTERN and _REGULAR_EXPRESSION.search("".join(act.args[:1]))):
        return ""
    texts = act.args[:1] if act.kind == "expect_style" else act.args
    return ", ".join(quote(_shortened(text)) for text in texts)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def window_phrase(acts: Iterable[Act]) -> str:
    longest = max((act.declared or 0 for act in acts), default=0)
    return f" for {longest:g} s" if longest > BRIEF_WINDOW else ""


def claim_phrases(acts: Iterable[Act]) -> list[str]:
    """Of the claims that can be put into words."""
    return [
        act_phrase(act)
        for act in acts
        if act.is_claim
        and (
            act.says
            or (act.kind != "assert" and (quoted_text(act) or not act.args or act.kind in _WITH_NO_TEXT))
        )
    ]


def closing_claims(acts: Sequence[Act]) -> list[Act]:
    """What was claimed before the last input only prepared it."""
    last_input = max((index for index, act in enumerate(acts) if act.is_input), default=-1)
    return [act for index, act in enumerate(acts) if act.is_claim and (act.says or index > last_input)]
