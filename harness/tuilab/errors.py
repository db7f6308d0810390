"""Every error that tuilab raises on purpose.

"The program differs" (an `AssertionError`) and "it could not be run" (a `TuilabError`) never share a type.
"""


class TuilabError(Exception):
    """Something could not be run. The message names the cause and is fit to show without a traceback."""


class UsageError(TuilabError, ValueError):
    """The caller asked for something that does not exist or makes no sense."""


class Unsupported(TuilabError):
    """This release lacks a feature that the case needs."""


class MachineLacks(Unsupported):
    """This machine lacks something that the case needs, whatever the release."""


class ExpectationFailed(AssertionError):
    """A claim is false. `str()` of it ends with the last screen; `summary` is the same without."""

    def __init__(self, summary: str, screen: str = "") -> None:
        super().__init__(f"{summary}\n{framed(screen, 'last screen')}" if screen else summary)
        self.summary = summary


class WaitTimedOut(ExpectationFailed):
    """The program still runs, and what was awaited did not come."""


class ProgramExited(ExpectationFailed):
    """The program ended before what was awaited came."""


class Mistake(ValueError):
    """Worded as msgspec words its own, so that all mistakes in a file read alike."""

    def __init__(self, problem: object, key: str) -> None:
        super().__init__(f"{problem} - at `{key}`")


def framed(text: str, title: str) -> str:
    rows = [f"│ {row}".rstrip() for row in text.rstrip().split("\n")]
    return "\n".join([f"╭─ {title} ".ljust(40, "─"), *rows, "╰".ljust(40, "─")])
