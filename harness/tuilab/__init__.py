"""Measure what coding agents' terminal UIs really do.

Names load on first use, so that `classify` and the command line start without the runner.
"""

lazy from tuilab.agents.classify import classify
lazy from tuilab.errors import (
    ExpectationFailed,
    ProgramExited,
    TuilabError,
    Unsupported,
    UsageError,
    WaitTimedOut,
)
lazy from tuilab.lab.fact import Fact
lazy from tuilab.lab.job import Job
lazy from tuilab.lab.lab import Lab
lazy from tuilab.lab.situations import Situation
lazy from tuilab.lab.tui import Tui
lazy from tuilab.model.replies import (
    Ask,
    Call,
    CutShort,
    Edit,
    Hold,
    HttpError,
    McpCall,
    Parallel,
    Repeat,
    Replies,
    Run,
    Say,
    SubAgent,
)
lazy from tuilab.model.script import Binding
lazy from tuilab.stage.stage import Stage
lazy from tuilab.states.reading import Reading
lazy from tuilab.terminal.echo import EchoWarning
lazy from tuilab.terminal.screen import Screen
lazy from tuilab.terminal.terminal import Terminal
lazy from tuilab.watching.watcher import watch

__all__ = [
    "Ask",
    "Binding",
    "Call",
    "CutShort",
    "EchoWarning",
    "Edit",
    "ExpectationFailed",
    "Fact",
    "Hold",
    "HttpError",
    "Job",
    "Lab",
    "McpCall",
    "Parallel",
    "ProgramExited",
    "Reading",
    "Repeat",
    "Replies",
    "Run",
    "Say",
    "Screen",
    "Situation",
    "Stage",
    "SubAgent",
    "Terminal",
    "Tui",
    "TuilabError",
    "Unsupported",
    "UsageError",
    "WaitTimedOut",
    "classify",
    "watch",
]
