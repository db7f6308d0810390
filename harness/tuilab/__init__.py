"""Measure what coding agents' terminal UIs really do.

Names load on first use, so that `classify` and the command line start without the runner.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tuilab.agents.classify import classify as classify
    from tuilab.errors import ExpectationFailed as ExpectationFailed
    from tuilab.errors import ProgramExited as ProgramExited
    from tuilab.errors import TuilabError as TuilabError
    from tuilab.errors import Unsupported as Unsupported
    from tuilab.errors import UsageError as UsageError
    from tuilab.errors import WaitTimedOut as WaitTimedOut
    from tuilab.lab.fact import Fact as Fact
    from tuilab.lab.job import Job as Job
    from tuilab.lab.lab import Lab as Lab
    from tuilab.lab.situations import Situation as Situation
    from tuilab.lab.tui import Tui as Tui
    from tuilab.model.replies import Ask as Ask
    from tuilab.model.replies import Call as Call
    from tuilab.model.replies import CutShort as CutShort
    from tuilab.model.replies import Edit as Edit
    from tuilab.model.replies import Hold as Hold
    from tuilab.model.replies import HttpError as HttpError
    from tuilab.model.replies import McpCall as McpCall
    from tuilab.model.replies import Parallel as Parallel
    from tuilab.model.replies import Repeat as Repeat
    from tuilab.model.replies import Replies as Replies
    from tuilab.model.replies import Run as Run
    from tuilab.model.replies import Say as Say
    from tuilab.model.replies import SubAgent as SubAgent
    from tuilab.model.script import Binding as Binding
    from tuilab.stage.stage import Stage as Stage
    from tuilab.states.reading import Reading as Reading
    from tuilab.terminal.echo import EchoWarning as EchoWarning
    from tuilab.terminal.screen import Screen as Screen
    from tuilab.terminal.terminal import Terminal as Terminal
    from tuilab.watching.watcher import watch as watch

_EXPORTS = {
    "agents.classify": "classify",
    "errors": "ExpectationFailed ProgramExited TuilabError Unsupported UsageError WaitTimedOut",
    "lab.fact": "Fact",
    "lab.job": "Job",
    "lab.lab": "Lab",
    "lab.situations": "Situation",
    "lab.tui": "Tui",
    "model.replies": "Ask Call CutShort Edit Hold HttpError McpCall Parallel Repeat Replies Run Say SubAgent",
    "model.script": "Binding",
    "stage.stage": "Stage",
    "states.reading": "Reading",
    "terminal.echo": "EchoWarning",
    "terminal.screen": "Screen",
    "terminal.terminal": "Terminal",
    "watching.watcher": "watch",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'tuilab' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"tuilab.{_MODULE_OF[name]}"), name)
        return globals()[name]

    def __dir__():
        return __all__
