"""One attempt of an exploration: a situation, the keys that lead on from it, and one more key."""

import re
import unicodedata
import zlib
from dataclasses import dataclass

_TEMPLATE = """from tuilab import Fact, Lab

fact = Fact({number}, {title!r}, agent={agent!r})


@fact.case
def {function}(lab: Lab) -> None:
    scene = lab.reach({situation!r})
    tui = scene.tui
{lead_up}    with lab.step({name!r}):
        {action}
        scene.observe()
        lab.observe("options", tui.options)
"""
_LEAD_UP = """    with tui.setting_up({name!r}):
        {action}
        tui.expect_dialog({kind!r})
"""
NUMBER = 900


@dataclass(frozen=True)
class Move:
    """A key, or the label of an option that no single key picks."""

    text: str
    is_option: bool = False

    @property
    def code(self) -> str:
        return f"tui.{'choose' if self.is_option else 'press'}({self.text!r})"

    def __str__(self) -> str:
        return f"choose {self.text}" if self.is_option else self.text


@dataclass(frozen=True)
class Route:
    situation: str
    path: tuple[tuple[Move, str], ...] = ()
    """Each move, with the kind of the dialog that it opened."""

    def __str__(self) -> str:
        return " > ".join([self.situation, *(str(move) for move, _ in self.path)])


@dataclass(frozen=True)
class Attempt:
    route: Route
    move: Move

    def __str__(self) -> str:
        return f"{self.route} > {self.move}"

    @property
    def slug(self) -> str:
        """A file and function name. A mark or a capital is spelt out, so that two keys never share one."""
        moves = [*(move for move, _ in self.route.path), self.move]
        return "__".join([self.route.situation, *map(_spelt, moves)])

    def scenario(self, agent: str) -> str:
        """The exploration runs this very text, so what it writes is known to run."""
        lead_up = "".join(
            _LEAD_UP.format(name=str(move), action=move.code, kind=kind) for move, kind in self.route.path
        )
        return _TEMPLATE.format(
            number=NUMBER,
            title=str(self),
            agent=agent,
            function=self.slug,
            situation=self.route.situation,
            lead_up=lead_up,
            name=str(self.move),
            action=self.move.code,
        )


def _spelt(move: Move) -> str:
    text = move.text
    if len(text) == 1 and not (text.isascii() and (text.islower() or text.isdigit())):
        text = unicodedata.name(text, f"u{ord(text)}")
    elif move.is_option or not re.fullmatch(r"(?:[CMS]-)*(?:[a-z0-9]|\w{2,})", text):
        text = f"{text[:24]} {zlib.crc32(text.encode()) % 0x10000:04x}"
    return "_".join(re.findall("[a-z0-9]+", text.lower()))
