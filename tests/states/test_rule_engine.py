import tomllib

import msgspec
import pytest

from tuilab import Screen
from tuilab.states.rules import RuleFile, Rules, stable_rows


def rules(text):
    return Rules(msgspec.convert(tomllib.loads(text), RuleFile))


RULES = rules(r"""
[parts]
box = ['^>', { up_to = 2, like = '^  ' }]

[[rule]]
name = "numbered"
state = "dialog"
kind = "other"
rows = [{ up_to = 9, like = '^. \d\.' }, '^pick one']
kinds = { command = '^Run', trust = '^Trust' }
option = '^(?:(?P<marker>\*)| ) (?P<key>\d)\. (?P<label>\w+)(?: \((?P<shortcut>\w)\))?'
keys = ["Escape"]

[[rule]]
name = "buttons"
state = "dialog"
rows = ['^Sure', '^:', '^end']
option_row = '^:'
option = '(?P<label>[A-Z]\w+)'
highlight = true

[[rule]]
name = "title"
state = "busy"
title = '^working'
rows = [{ part = "box" }]

[[rule]]
name = "box"
state = "idle"
needs_title = true
rows = [{ part = "box" }]
""")
DIALOG = "Trust this?\nRun this?\n\n  1. Yes (y)\n* 2. No\npick one\n"


def test_a_dialog_has_its_nearest_heading_its_options_and_its_keys():
    reading = RULES.read(Screen(DIALOG))
    assert (str(reading), reading.rule, reading.selected) == ("command dialog", "numbered", "No")
    assert [(option.label, option.key) for option in reading.options] == [("Yes", "1"), ("No", "2")]
    assert reading.keys == ("1", "y", "2", "Escape")
    assert reading.rows == ("Run this?", "  1. Yes (y)", "* 2. No", "pick one")


def test_a_gap_at_the_top_takes_all_that_it_can():
    reading = RULES.read(Screen("hello\n  1. Yes\n* 2. No\npick one"))
    assert (reading.kind, len(reading.options)) == ("other", 2)


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (DIALOG + "> ", "idle"),
        ("> a\n  b\n\n\n  c", "idle"),
        ("> a\n  b\n  c\n  d", "unknown"),
        ("> a\n$ ", "exited"),
        ("", "unknown"),
    ],
)
def test_only_the_last_rows_count(text, state):
    assert RULES.read(Screen(text)).state == state


@pytest.mark.parametrize(
    ("title", "state", "certain"), [("", "idle", False), ("home", "idle", True), ("working", "busy", True)]
)
def test_the_title(title, state, certain):
    reading = RULES.read(Screen("> ", title))
    assert (reading.state, reading.certain) == (state, certain)


@pytest.mark.parametrize(
    ("ground", "plain", "lit"),
    [
        ("0", "0", "7"),
        ("49", "49", "1;44"),
        ("48;5;233", "48;5;234", "38;5;7;48;5;215"),
        ("48;2;250;250;250", "48;2;240;240;240;38;2;0;7;49", "48:2::20:90:200"),
    ],
)
@pytest.mark.parametrize("selected", ["Yes", "No"])
def test_the_highlighted_button_is_found_in_any_theme(ground, plain, lit, selected):
    buttons = "".join(f"\x1b[0m\x1b[{lit if name == selected else plain}m {name} " for name in ("Yes", "No"))
    screen = Screen(f"Sure?\r\n\r\n:日本{buttons}\x1b[0m\x1b[{ground}m\r\nend\r\n")
    assert RULES.read(screen).selected == selected


@pytest.mark.parametrize("buttons", ["Yes No", "\x1b[44mYes No\x1b[0m"])
def test_with_no_one_highlight_nothing_is_selected(buttons):
    reading = RULES.read(Screen(f"Sure?\n: {buttons}\nend"))
    assert (len(reading.options), reading.selected) == (2, None)


def test_many_gaps_do_not_multiply():
    # Trying each way to share out the rows would not end.
    greedy = rules(f"[[rule]]\nname = 'x'\nstate = 'idle'\nrows = ['never', {'{ up_to = 30 }, ' * 12}]")
    assert greedy.read(Screen("row\n" * 300)).state == "unknown"


@pytest.mark.parametrize("pattern", [r"^>\xa0$", r"^>\s$", "^>\xa0"])
def test_a_rule_may_ask_for_a_no_break_space(pattern):
    asking = rules(f"[[rule]]\nname = 'x'\nstate = 'idle'\nrows = ['{pattern}']")
    assert [asking.read(Screen(row)).state for row in (">\xa0", "> x")] == ["idle", "unknown"]


def test_unknown_is_never_certain():
    assert not RULES.read(Screen("something else")).certain
    assert not rules("[[rule]]\nname = 'x'\nstate = 'unknown'").read(Screen("")).certain


@pytest.mark.parametrize(
    "prompt",
    [
        "$",
        "bash-5.2#",
        "me@box:~/src$ ls",
        "[me@box src]$",
        "box%",
        "me@mac src %",
        "me@box ~/src (main)>",
        "❯",
    ],
)
def test_a_shell_prompt_is_an_exit(prompt):
    assert RULES.read(Screen(f"{DIALOG}{prompt} ")).state == "exited"


@pytest.mark.parametrize("row", ["done 40%", "done 40 %", "  cost in $", "• It is in $"])
def test_other_rows_are_no_shell_prompt(row):
    assert RULES.read(Screen(row)).state == "unknown"


DETAILED = rules(r"""
rule = [
  { name = "timer", state = "busy", rows = ['^Working (?P<faint>\d)', { part = "box" }] },
  { name = "box", state = "idle", rows = [{ part = "box" }], certain = false },
]
sign = [
  { name = "job", background = true, rows = ['^1 job', { part = "box" }] },
  { name = "401", problem = "login", rows = ['^! 401', { part = "box" }] },
  { name = "any", problem = "error", rows = ['^! ', { part = "box" }] },
]
parts = { box = ['^>', { up_to = 5, like = '^  ' }] }
draft = { box = '^> ?(?P<draft>.*(?:\n(?:  .*)?)*)', margin = '^  ', placeholder = '^Ask me$' }
""")


@pytest.mark.parametrize(
    ("above", "background", "problem"),
    [("1 job", True, ""), ("! 401", False, "login"), ("! 500", False, "error"), ("! 500\nfine", False, "")],
)
def test_the_first_sign_that_matches_adds_to_the_reading(above, background, problem):
    reading = DETAILED.read(Screen(f"{above}\n>", "a title"))
    assert (reading.background, reading.problem, reading.certain) == (background, problem, False)


@pytest.mark.parametrize(
    ("box", "draft"),
    [
        (">", ""),
        ("> Ask me", ""),
        ("> one\n\n    two\n\n", "one\n\n  two"),
        ("> \x1b[2mrun the tests", ""),
        ("> \x1b[7mr\x1b[0;2mun the\n  tests", ""),
        ("> \x1b[38;5;2m/mo\x1b[2mdel", "/mo"),
    ],
)
def test_the_draft_is_what_was_typed(box, draft):
    assert DETAILED.read(Screen(f"> an earlier prompt\nits answer\n{box}")).draft == draft


@pytest.mark.parametrize(
    ("row", "state"), [("Working 5", "busy"), ("Working \x1b[2m5", "busy"), ("\x1b[31mWorking 5", "idle")]
)
def test_a_faint_group_must_be_faint_where_styles_show(row, state):
    assert DETAILED.read(Screen(f"{row}\n>")).state == state


@pytest.mark.parametrize(
    ("style", "has_it", "lacks_it"),
    [
        ("grey", "38;5;248", "31"),
        ("dim", "2", "2;3"),
        ("dim", "2;31", "38;2;128;128;128"),
        ("bold", "1;31", "31"),
        ("vivid", "38;5;172", "38;2;169;114;67"),
        ("dark", "38;2;98;50;30", "38;2;238;121;72"),
        ("raised", "31;44", "31"),
    ],
)
def test_a_style_that_the_capture_cannot_show_is_trusted_but_proves_nothing(style, has_it, lacks_it):
    asking = rules(f"[[rule]]\nname = 'x'\nstate = 'busy'\nrows = ['^a (?P<{style}>b)']")
    readings = [asking.read(Screen(row)) for row in (f"a \x1b[{has_it}mb", "a b", f"a \x1b[{lacks_it}mb")]
    assert [one.with_certainty for one in readings] == ["busy", "busy (not certain)", "unknown"]


@pytest.mark.parametrize(
    ("key", "passed_over"), [("plain_only", "\x1b[7ma\nb"), ("whole_screen", "more\na\nb")]
)
def test_a_rule_may_be_for_some_captures_only(key, passed_over):
    choosy = rules(f"[[rule]]\nname = 'x'\nstate = 'busy'\nrows = ['a', 'b']\n{key} = true")
    assert [choosy.read(Screen(text)).state for text in ("\na\nb", passed_over)] == ["busy", "unknown"]


def test_a_rule_is_passed_over_where_the_screen_ends_in_one_of_its_exceptions():
    rule = "[[rule]]\nname = 'x'\nstate = 'busy'\nrows = ['b']\nunless = ['closed']"
    choosy = rules(f"parts.closed = ['^end', 'b']\n{rule}")
    assert [choosy.read(Screen(text)).state for text in ("a\nb", "end\nb")] == ["busy", "unknown"]


def test_a_shape_may_reach_far_up_a_tall_screen():
    far = rules("[[rule]]\nname = 'x'\nstate = 'busy'\nrows = ['^heading', { up_to = 300 }, '^end']")
    states = [far.read(Screen("heading\n" + "row\n" * count + "end")).state for count in (300, 301)]
    assert states == ["busy", "unknown"]


def test_stable_rows_drop_what_varies():
    assert stable_rows("  took  12s \n\nend", [r"\d+s"]) == ["took", "end"]
