"""Shapes that other releases and other people's settings give. Each is composed, not captured."""

import pytest

from tuilab import classify
from tuilab.scoring.corpus import read_corpus

EDGE = "─" * 50
BOX = f"{EDGE}\n❯\xa0\n{EDGE}\n"
FRAMED_BOX = f"╭{EDGE}╮\n│\xa0>\xa0   │\n╰{EDGE}╯\n  ? for shortcuts\n"
FRAMED_APPROVAL = f"╭{EDGE}╮\n│ Bash command │\n│ ❯ 1. Yes │\n│   2. No │\n╰{EDGE}╯\n"
REPLY = "❯ Write.\n● The answer.\n"
STATUS = "  Opus | ~/src/api | main\n  [####----] 41%\n"
MODE = "  ⏵⏵ accept edits on (shift+tab to cycle)"
CODEX_BOX = "› Improve documentation in @filename\n"
STYLED_CODEX_BOX = "› \x1b[2mAsk Codex to do anything\x1b[0m\n"
NEWER_FOOTER = "  ← for agents · ? for shortcuts\n"
GEMINI_BOX = "▄" * 50 + "\n >   Type your message\n" + "▀" * 50 + "\n"

SCREENS = {
    "a framed box": ("claude", REPLY + FRAMED_BOX, "", "idle"),
    "a wrapped spinner above a framed box": (
        "claude",
        "✻ Fix the parser… (esc to interrupt ·\nctrl+t to show todos)\n  ⎿  Next: Test\n" + FRAMED_BOX,
        "",
        "busy",
    ),
    "a framed approval above tasks": ("claude", FRAMED_APPROVAL + "  ☐ Test\n", "", "command dialog"),
    "a wrapped hint": ("claude", REPLY + BOX + "  ? for     A notice\n  shortcuts goes on\n", "", "idle"),
    "a status line at rest": ("claude", REPLY + BOX + STATUS + MODE, "✳ Lab", "idle?"),
    "a status line and no title": ("claude", REPLY + BOX + STATUS + MODE, "", "idle?"),
    "a status line under a reply that no row closes": (
        "claude",
        REPLY + BOX + STATUS + MODE + " · ← for agents",
        "✳ Lab",
        "busy?",
    ),
    "a status line under a spinner and a queued prompt": (
        "claude",
        "✽ Misting… (2m 4s)\n> And then this.\n" + BOX + STATUS,
        "",
        "busy",
    ),
    "a shell after the exit": ("claude", REPLY + BOX + "  ? for shortcuts\nme@box:~$", "", "exited?"),
    "a footer with no path": ("codex", "› a draft\n  100% context left\n", "", "idle?"),
    "dots over the box": ("codex", "⠁   ⠄\n›⠁a draft  ⡀\n    ⢀\n  100% context left\n", "⠦ work", "busy"),
    "a placeholder above any status line": ("codex", CODEX_BOX + "  main\n", "", "idle?"),
    "a sentence that quotes the busy line": (
        "codex",
        "• It shows Working (5s • esc to interrupt) meanwhile.\n" + CODEX_BOX + "  o4 · ~/src\n",
        "src",
        "idle?",
    ),
    "a busy line with no bullet": (
        "codex",
        "Working \x1b[2m(1h 02m 03s • esc to interrupt)\x1b[0m\n" + CODEX_BOX + "  o4 · ~/src\n",
        "",
        "busy",
    ),
    "raw output that imitates that line": (
        "codex",
        "Working (3s • esc to interrupt)\n" + STYLED_CODEX_BOX + "  o4 · ~/src\n",
        "src",
        "idle?",
    ),
    "raw output that imitates an interrupt": (
        "codex",
        "■ Conversation interrupted\n" + STYLED_CODEX_BOX + "  o4 · ~/src\n",
        "src",
        "idle?",
    ),
    "an interrupt with no red, under a styled reply": (
        "codex",
        "\x1b[2m• \x1b[0mHi.\n■ Conversation interrupted\n" + STYLED_CODEX_BOX + "  o4 · ~/src\n",
        "src",
        "idle",
    ),
    "raw output that imitates the banner": (
        "codex",
        "│ >_ OpenAI Codex (v0.150.0) │\n" + STYLED_CODEX_BOX + "  o4 · ~/src\n",
        "src",
        "idle?",
    ),
    "raw output that imitates a folded turn": (
        "codex",
        "▸ Worked for 2s\nHi.\n" + STYLED_CODEX_BOX + NEWER_FOOTER,
        "src",
        "busy?",
    ),
    "raw output at the start": (
        "codex",
        "OpenAI Codex (v0.168.0)\nmodel: o4\n" + STYLED_CODEX_BOX + NEWER_FOOTER,
        "src",
        "idle?",
    ),
    "a reply that quotes a closed turn, under a title at rest": (
        "codex",
        "› Go.\n• Hi.\n  Worked for 1s • 12:13\n  more\n" + STYLED_CODEX_BOX + NEWER_FOOTER,
        "src",
        "busy?",
    ),
    "a notice after a closed turn": (
        "codex",
        "• Hi.\n\x1b[2m  Worked for 1s\x1b[0m\n• Model changed to o4\n" + STYLED_CODEX_BOX + NEWER_FOOTER,
        "src",
        "idle?",
    ),
    "a reply that imitates the row that closes a turn": (
        "codex",
        "• Hi.\n  Worked for 1s • 12:13\n" + CODEX_BOX + "  o4 · ~/src\n",
        "src",
        "idle?",
    ),
    "the same as a grey comment in a block of code": (
        "codex",
        "• Hi.\n  \x1b[38;2;147;153;178mWorked for 1s\x1b[39m\n" + CODEX_BOX + "  o4 · ~/src\n",
        "src",
        "idle?",
    ),
    "a turn that the time of day closes": (
        "codex",
        "• Hi.\n\x1b[2m  done 1:31 PM\x1b[0m\n" + CODEX_BOX + "  o4 · ~/src\n",
        "src",
        "idle",
    ),
    "a reply that fills the pane, with animations off": (
        "codex",
        "  goes on\n  and on\n› Ask Codex to do anything\n  ← for agents   100% context left\n",
        "src",
        "busy?",
    ),
    "the same under a status line that the hint has joined": (
        "codex",
        "  goes on\n  and on\n› Ask Codex to do anything\n  Context 100% left · ← for agents\n",
        "src",
        "busy?",
    ),
    "a reply that imitates a compaction": (
        "kimi",
        " \x1b[38;2;224;224;224m● \x1b[39mCompacting context…\n ╭───╮\n │ > │\n ╰───╯\n   context: 2%\n",
        "",
        "idle",
    ),
    "a reply that imitates an error": (
        "claude",
        "● API Error: 500\n✻ Brewed for 1s\n" + BOX + "  ? for shortcuts",
        "✳ Lab",
        "idle?",
    ),
    "a reply that imitates the list of commands": (
        "claude",
        REPLY + "  ❯ /clear\n" + BOX + STATUS,
        "✳ Lab",
        "idle?",
    ),
    "a reply that imitates the banner": (
        "claude",
        REPLY + "  ▐▛███▛█  Claude Code v2.1.358\n" + BOX + STATUS,
        "✳ Lab",
        "idle?",
    ),
    "a draft under NO_COLOR": (
        "claude",
        f"{REPLY}{EDGE}\n❯ a draft\x1b[7m \x1b[0m\n{EDGE}\n  ⏸ manual mode on",
        "✳ Lab",
        "idle?",
    ),
    "a status line under the second reply that no row closes": (
        "claude",
        REPLY + REPLY + BOX + STATUS + MODE + " · ← for agents",
        "✳ Lab",
        "idle?",
    ),
    "a running command, with the box still to be drawn": (
        "gemini",
        f"╭{EDGE}╮\n│ ⊶  Shell ./show │\n│ its output │\n",
        "",
        "busy?",
    ),
    "a silent command, for a screen reader": (
        "gemini",
        "! Shell awaiting input (Tab to focus)\nShift+Tab to accept edits\n>  Type your message\n",
        "Gemini CLI (work)",
        "busy",
    ),
    "some other notice under a still title, for a screen reader": (
        "gemini",
        "! Something new\nShift+Tab to accept edits\n>  Type your message\n",
        "Gemini CLI (work)",
        "idle?",
    ),
    "a command's output that imitates the box, for a screen reader": (
        "gemini",
        "Success: Shell ./show\n" + GEMINI_BOX,
        "Gemini CLI (work)",
        "unknown?",
    ),
    "a tip that has pushed the spinner out": (
        "gemini",
        f"\x1b[38;5;248mTip: Use /memory\x1b[39m\n{EDGE}\n Shift+Tab to accept edits\n{GEMINI_BOX}",
        "Gemini CLI (work)",
        "busy",
    ),
    "any other words in its place": (
        "gemini",
        f"Something new\n{EDGE}\n Shift+Tab to accept edits\n{GEMINI_BOX}",
        "Gemini CLI (work)",
        "idle?",
    ),
    "a footer that vim's mode squeezes": (
        "copilot",
        f"{BOX} -- INSERT ·  ◎       · 742 Besc\n --        Working        interrupt\n",
        "",
        "busy",
    ),
    "the mode of vim above the box, for a screen reader": (
        "qwen",
        f"➜ work · scripted\n-- NORMAL --\n{EDGE}\n>  a draft\n",
        "Qwen - work",
        "idle",
    ),
    "buttons that are drawn over the call": (
        "cline",
        " editor\n  [y] Approve -f[n]bDenyhome/a.txt\n model (10)\n Auto-approve all disabled\n",
        "",
        "edit dialog",
    ),
    "a tool with no family in its name": (
        "vibe",
        "┌───┐\n│ Permission for the bash tool │\n│ › 1. Allow once │\n└───┘\n~/work   0/200k tokens (0%)\n",
        "",
        "command dialog",
    ),
    "a timer with no spinner, under NO_COLOR": (
        "gemini",
        f"  Thinking... (esc to cancel, 0s)\n\x1b[2m{EDGE}\x1b[0m\n Shift+Tab to accept edits\n{GEMINI_BOX}",
        "Gemini CLI (work)",
        "busy?",
    ),
    "options in the output of a command whose mark has blinked off": (
        "gemini",
        f"╭{EDGE}╮\n│    Shell ./show │\n│ ● 1. Allow │\n╰{EDGE}╯\n{GEMINI_BOX}",
        "✦  Working… (work)",
        "busy",
    ),
    "raw output that imitates an error, under a styled prompt": (
        "codex",
        "\x1b[1;2m› \x1b[0mGo.\n■ exceeded retry limit\n" + STYLED_CODEX_BOX + NEWER_FOOTER,
        "src",
        "idle?",
    ),
    "an idle footer that is squeezed": (
        "copilot",
        f"{BOX} -- IN·← open·Interactive· /\n SERT   sideb\n",
        "",
        "idle",
    ),
    "a status in the title": ("codex", "• Hi.\n" + STYLED_CODEX_BOX + NEWER_FOOTER, "Working | src", "busy?"),
    "the end of a command's output, for a screen reader": (
        "gemini",
        "... 15 hidden (Ctrl+O) ...\n" + GEMINI_BOX,
        "Gemini CLI (work)",
        "unknown?",
    ),
    "a busy line in vim mode": (
        "codex",
        "Working \x1b[2m(0s • esc twice to interrupt)\x1b[0m\n" + STYLED_CODEX_BOX + "  INSERT\n",
        "A thread | src",
        "busy",
    ),
    "an edge that a resize left": ("gemini", GEMINI_BOX + " ~/src\n" + "▀" * 50 + "\n ~/src\n", "", "idle"),
    "options above the box": (
        "gemini",
        f"╭{EDGE}╮\n│ ● 1. Allow │\n│   2. No │\n╰{EDGE}╯\n" + GEMINI_BOX,
        "",
        "other dialog",
    ),
    "a status bar under buttons": (
        "opencode",
        "  ┃  △ Permission required\n  ┃   Allow once   Reject\n  ┃\n  ~/src  main\n",
        "",
        "permission dialog",
    ),
}


@pytest.mark.parametrize(("agent", "screen", "title", "expected"), SCREENS.values(), ids=list(SCREENS))
def test_shape(agent, screen, title, expected):
    reading = classify(screen, agent=agent, title=title)
    assert str(reading) + "?" * (not reading.certain) == expected


def test_a_box_that_a_reply_begins_right_above_the_real_one_is_no_draft():
    reply = f" * Done.\n   {EDGE}\n   ❯ quoted\n"
    assert not classify(
        f"{reply}{BOX} model\n Auto-approve all disabled\n".replace("❯\xa0", "❯ Ask anything..."),
        agent="cline",
    ).draft


@pytest.mark.parametrize("footer", ["  gpt-5 high · ~/src/api · 40% left", "  ? for shortcuts"])
def test_no_dialog_is_idle_above_the_footer_of_an_idle_box(footer):
    called_idle = [
        sample.name
        for sample in read_corpus()
        if sample.label.state == "dialog"
        for text in [sample.capture(ansi=False).decode().rstrip()]
        if classify(f"{text}\n{footer}\n", agent=sample.label.agent).state == "idle"
    ]
    assert not called_idle
