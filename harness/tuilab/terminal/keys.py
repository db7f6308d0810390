"""tmux's key names, checked. tmux itself types an unknown name as text, and drops some known ones."""

import difflib
import re

from tuilab.errors import UsageError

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
UNMODIFIED_ONLY = ("BTab", "KPEnter", *(f"KP{key}" for key in "0123456789/*-+."))
NAMES = {name.lower(): name for name in (*CHARACTERS, *SEQUENCES, *UNMODIFIED_ONLY)}
CONTROL_CODES = {" ": "\0", "?": "\x7f", "/": "\x1f", "-": "\x1f"} | {
    character: chr(ord(character) & 0x1F) for character in "@abcdefghijklmnopqrstuvwxyz[\\]^_"
}


def encode(key: str) -> bytes | str:
    """The bytes of a key; or its name, where they depend on a mode that tmux keeps."""
    if not (isinstance(key, str) and (parts := KEY.fullmatch(key))):
        raise _unknown(key)
    modifiers = sum({MODIFIERS[letter] for letter in parts[1].upper()[::2]})
    base = parts[2]
    if len(base) == 2 and base[0] == "^":
        modifiers, base = modifiers | CTRL, base[1]
    name = NAMES.get(base.lower(), base)
    if name in CHARACTERS or len(name) == 1:
        return _character(CHARACTERS.get(name, name), modifiers)
    if name in SEQUENCES and modifiers:
        number, final = SEQUENCES[name]
        return f"\x1b[{number};{modifiers + 1}{final}".encode()
    if name.lower() in NAMES and not modifiers:
        return name
    raise _unknown(key)


def _character(character: str, modifiers: int) -> bytes:
    plain: str | None = character
    if modifiers & CTRL:
        plain = None if modifiers & SHIFT else CONTROL_CODES.get(character.lower())
    elif modifiers & SHIFT:
        plain = character.upper() if character.isalpha() else None
    if character == "\t" and modifiers == SHIFT:
        return b"\x1b[Z"
    if plain is None:
        # No traditional bytes exist for this key. Terminals with extended keys send this form, "CSI u".
        return f"\x1b[{ord(character.lower()[0])};{modifiers + 1}u".encode()
    return (f"\x1b{plain}" if modifiers & ALT else plain).encode(errors="surrogateescape")


def _unknown(key: object) -> UsageError:
    text = re.sub(r"(?i)\b(c)(?:trl|ontrol)[+-]|\b(s)hift[+-]", lambda m: f"{m[0][0].upper()}-", str(key))
    text = re.sub(r"(?i)\b(alt|meta)[+-]", "M-", text)
    close = [NAMES[name] for name in difflib.get_close_matches(text.lower(), NAMES, 1)]
    guesses = [text] if text != str(key) else close
    hint = f"Did you mean {guesses[0]!r}?" if guesses else "Keys are named as in tmux: Enter, C-c, M-x, Up."
    return UsageError(f"unknown key {key!r}. {hint} To send text, use type().")
