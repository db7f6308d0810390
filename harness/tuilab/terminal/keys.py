"""tmux's key names, checked, and the bytes of a key under each keyboard protocol.

tmux itself types an unknown name as text, and drops some known ones.
"""

import difflib
import functools
import re
from typing import NamedTuple

from tuilab.errors import UsageError
from tuilab.terminal.modes import Modes

SHIFT, ALT, CTRL = 1, 2, 4
MODIFIERS = {"S": SHIFT, "M": ALT, "C": CTRL}
KEY = re.compile(r"((?:[CMS]-)*)(.+)", re.IGNORECASE | re.DOTALL)

CHARACTERS = {"Enter": "\r", "Tab": "\t", "Escape": "\x1b", "Space": " ", "BSpace": "\x7f"}
# The number and the final character of each key's xterm sequence, as it is sent with a modifier.
SEQUENCES = {
    **{name: (1, final) for name, final in zip(("Up", "Down", "Right", "Left"), "ABCD", strict=True)},
    "Home": (1, "H"),
    "End": (1, "F"),
    **dict.fromkeys(("IC", "Insert"), (2, "~")),
    **dict.fromkeys(("DC", "Delete"), (3, "~")),
    **dict.fromkeys(("PPage", "PageUp", "PgUp"), (5, "~")),
    **dict.fromkeys(("NPage", "PageDown", "PgDn"), (6, "~")),
    **{f"F{index}": (1, final) for index, final in enumerate("PQRS", 1)},
    **{f"F{index}": (code, "~") for index, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), 5)},
}
# Each key's character, the final character in application mode, and its number in the kitty protocol.
KEYPAD = {
    "KPEnter" if character == "\r" else f"KP{character}": (character, final, number)
    for number, (character, final) in enumerate(
        zip("0123456789./*-+\r", "pqrstuvwxynojmkM", strict=True), 57399
    )
}
NAMES = {name.lower(): name for name in (*CHARACTERS, *SEQUENCES, *KEYPAD, "BTab")}
CONTROL_CODES = {" ": "\0", "?": "\x7f", "/": "\x1f", "-": "\x1f"} | {
    character: chr(ord(character) & 0x1F) for character in "@abcdefghijklmnopqrstuvwxyz[\\]^_"
}
# What else xterm sends with Ctrl when it has no better way.
LAST_RESORTS = dict(zip("2345678\x7f", "\0\x1b\x1c\x1d\x1e\x1f\x7f\b", strict=True))
DISAMBIGUATE, RELEASES, SHIFTED_KEYS, ALL_KEYS, WITH_TEXT = 1, 2, 4, 8, 16


class Chord(NamedTuple):
    name: str
    """One character, a letter in lower case; or a name in SEQUENCES or KEYPAD."""
    modifiers: int = 0

    @property
    def is_character(self) -> bool:
        return len(self.name) == 1

    @property
    def shifted(self) -> str:
        return self.name.upper() if self.modifiers & SHIFT and _has_case(self.name) else self.name

    @property
    def text(self) -> str:
        """What it types, if it is no command."""
        types = self.is_character and self.name >= " " and self.name != "\x7f"
        return self.shifted if types and not self.modifiers & ~SHIFT else ""


def parse(key: str) -> Chord:
    if not isinstance(key, str):
        raise _unknown(key)
    return _parsed(key)


@functools.lru_cache(1024)
def _parsed(key: str) -> Chord:
    if not (parts := KEY.fullmatch(key)):
        raise _unknown(key)
    modifiers = sum({MODIFIERS[letter] for letter in parts[1].upper()[::2]})
    base = parts[2]
    if len(base) == 2 and base[0] == "^":
        modifiers, base = modifiers | CTRL, base[1]
    name = NAMES.get(base.lower(), base)
    if name == "BTab":
        return Chord("\t", modifiers | SHIFT)
    if len(name) == 1 and name.isupper() and _has_case(name.lower()):
        # As in tmux, C-C is C-c.
        return Chord(name.lower(), modifiers if modifiers & CTRL else modifiers | SHIFT)
    if len(name) == 1 or name in CHARACTERS or name in SEQUENCES or (name in KEYPAD and not modifiers):
        return Chord(CHARACTERS.get(name, name), modifiers)
    raise _unknown(key)


def _has_case(letter: str) -> bool:
    return len(letter) == 1 == len(letter.upper()) and letter.upper() != letter == letter.upper().lower()


def tmux_name(key: Chord) -> str:
    names = {character: name for name, character in CHARACTERS.items()}
    if key == ("\t", SHIFT):
        return "BTab"
    if key.modifiers & (SHIFT | CTRL) == SHIFT and _has_case(key.name):
        key = Chord(key.shifted, key.modifiers & ~SHIFT)
    prefix = "".join(f"{letter}-" for letter, bit in MODIFIERS.items() if key.modifiers & bit)
    return prefix + names.get(key.name, key.name)


def traditional(key: Chord) -> str | None:
    """What every terminal sends for a character, or for another key with a modifier. None if nothing does."""
    if key.name in SEQUENCES:
        number, final = SEQUENCES[key.name]
        return f"\x1b[{number};{key.modifiers + 1}{final}"
    if key == ("\t", SHIFT):
        return "\x1b[Z"
    plain: str | None = key.shifted
    if key.modifiers & CTRL:
        plain = None if key.modifiers & SHIFT else CONTROL_CODES.get(key.name)
    elif key.modifiers & SHIFT and not _has_case(key.name):
        plain = None
    return plain and "\x1b" * bool(key.modifiers & ALT) + plain


def without_extensions(key: Chord) -> str:
    """Modifiers that have no traditional bytes get lost: Shift+Enter is Enter."""
    if exact := traditional(key):
        return exact
    plain = "\x1b[Z" if key.name == "\t" and key.modifiers & SHIFT else key.shifted
    if key.modifiers & CTRL:
        plain = (CONTROL_CODES | LAST_RESORTS).get(key.name, plain)
    return "\x1b" * bool(key.modifiers & ALT) + plain


def csi_u(key: Chord) -> str:
    return f"\x1b[{ord(key.name)};{key.modifiers + 1}u"


def as_negotiated(key: Chord, modes: Modes) -> str:
    """What a terminal that speaks both xterm's modifyOtherKeys and the kitty protocol sends."""
    if modes.kitty_keys & (DISAMBIGUATE | ALL_KEYS):
        return _kitty(key, modes.kitty_keys) + _kitty_release(key, modes.kitty_keys)
    return _xterm(key, modes) + _kitty_release(key, modes.kitty_keys)


def _xterm(key: Chord, modes: Modes) -> str:
    if key.name in KEYPAD:
        character, final, _ = KEYPAD[key.name]
        return f"\x1bO{final}" if modes.application_keypad else character
    if key.name in SEQUENCES and not key.modifiers:
        number, final = SEQUENCES[key.name]
        if final == "~":
            return f"\x1b[{number}~"
        return f"\x1bO{final}" if modes.application_cursor or final in "PQRS" else f"\x1b[{final}"
    is_other = key.is_character and key.modifiers and not key.text and key != ("\t", SHIFT)
    if is_other and (modes.modify_other_keys >= 2 or (modes.modify_other_keys and not traditional(key))):
        return f"\x1b[27;{key.modifiers + 1};{ord(key.shifted)}~"
    return without_extensions(key)


def _kitty(key: Chord, flags: int) -> str:
    text = KEYPAD[key.name][0].strip() if key.name in KEYPAD else key.text
    if not flags & ALL_KEYS and (text or _stays_traditional(key)):
        return text or key.name
    fields = [str(key.modifiers + 1) if key.modifiers else ""]
    if text and flags & WITH_TEXT:
        fields.append(str(ord(text)))
    return _kitty_sequence(key, flags, fields)


def _kitty_release(key: Chord, flags: int) -> str:
    if not flags & RELEASES or (_stays_traditional(key) and not flags & ALL_KEYS):
        return ""
    return _kitty_sequence(key, flags, [f"{key.modifiers + 1}:3"])


def _stays_traditional(key: Chord) -> bool:
    """So that a person can still type `reset` after a program has crashed."""
    return key.name in ("\r", "\t", "\x7f") and not key.modifiers


def _kitty_sequence(key: Chord, flags: int, fields: list[str]) -> str:
    if key.name in SEQUENCES:
        # CSI R would be a report of the cursor's position.
        number, final = (13, "~") if key.name == "F3" else SEQUENCES[key.name]
    else:
        number, final = KEYPAD[key.name][2] if key.name in KEYPAD else ord(key.name), "u"
    code = f"{number}:{ord(key.shifted)}" if flags & SHIFTED_KEYS and key.shifted != key.name else str(number)
    parameters = ";".join([code, *fields]).rstrip(";")
    return f"\x1b[{'' if parameters == '1' and final != 'u' else parameters}{final}"


def _unknown(key: object) -> UsageError:
    text = re.sub(r"(?i)\b(c)(?:trl|ontrol)[+-]|\b(s)hift[+-]", lambda m: f"{m[0][0].upper()}-", str(key))
    text = re.sub(r"(?i)\b(alt|meta)[+-]", "M-", text)
    close = [NAMES[name] for name in difflib.get_close_matches(text.lower(), NAMES, 1)]
    guesses = [text] if text != str(key) else close
    hint = f"Did you mean {guesses[0]!r}?" if guesses else "Keys are named as in tmux: Enter, C-c, M-x, Up."
    return UsageError(f"unknown key {key!r}. {hint} To send text, use type().")
