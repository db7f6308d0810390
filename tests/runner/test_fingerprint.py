import pytest

from tuilab.runner.scenario import load_scenario

HELPERS = """
KEYS = {"stop": "C-c"}
KEYS["go"] = "Enter"
UNUSED = 1

def press(tui, name):
    '''A helper.'''
    tui.press(KEYS[name])
"""
SCENARIO = """
from tuilab import Fact, Lab
from ._shared import press

fact = Fact(900, "A title", method="Prose.")
WORDS = "Stopped"
SAYS = "it stops"

@fact.case(smoke=True)
def stops(lab: Lab) -> None:
    '''A claim.'''
    other = lab.launch()
    press(other, "stop")
    other.expect_text(f"{WORDS:>{9}} é", says=SAYS)
    lab.observe("seen", True, otherwise="not seen")
    assert other.running, "it ended"

@fact.case
def other(lab):
    assert lab.agent
"""


@pytest.fixture
def code(tmp_path_factory):
    def of(old="", new=""):
        assert old in SCENARIO + HELPERS
        folder = tmp_path_factory.mktemp("scenarios")
        (folder / "_shared.py").write_text(HELPERS.replace(old, new), "utf-8")
        (folder / "fact.py").write_text(SCENARIO.replace(old, new), "utf-8")
        return load_scenario(folder / "fact.py", "fact.py").text.cases[0].code

    return of


def test_it_is_the_same_on_every_version_of_python(code):
    """Stored results hold such values: to change this one makes every book `not measured`."""
    assert code() == "dc0d50c42ea9"
    assert (
        code("    other = lab", "    import json\n    from os import path\n    other = lab") == "c574f3d55f8f"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A title", "Another"),
        ("A claim.", "Other words."),
        ("A helper.", "Other words."),
        ("it stops", "other words"),
        (", says=SAYS", ""),
        ("not seen", "other words"),
        (', "it ended"', ""),
        ("def stops(lab: Lab) -> None", "def renamed(lab)"),
        ("(smoke=True)", ""),
        ('press(other, "stop")', "press(\n  other,  # why\n  'stop',\n)"),
        ("WORDS =", "WORDS: str ="),
        ("UNUSED = 1", "UNUSED = 2"),
        ("assert lab.agent", "assert lab.release"),
        ("\n", "\r\n"),
    ],
)
def test_words_and_layout_are_no_part_of_it(code, old, new):
    assert code(old, new) == code()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Stopped", "Ended"),
        ("C-c", "C-d"),
        ("Enter", "Tab"),
        ("tui.press", "tui.type"),
        ('"seen", True', '"seen", 1'),
        ("assert other.running", "assert not other.running"),
    ],
)
def test_steps_claims_helpers_and_constants_are(code, old, new):
    assert code(old, new) != code()


def test_a_case_from_a_factory_depends_on_its_whole_file(code):
    factory = (
        "def make(n):\n    def made(lab):\n        assert n\n    return made\nfact.case(make({}))\nWORDS ="
    )
    assert code("WORDS =", factory.format(1)) != code("WORDS =", factory.format(2))


def test_a_helper_that_is_imported_inside_the_case_is_part_of_it(tmp_path_factory):
    def code(key):
        folder = tmp_path_factory.mktemp("scenarios")
        (folder / "_shared.py").write_text(HELPERS.replace("C-c", key))
        moved = SCENARIO.replace("from ._shared import press\n", "")
        (folder / "fact.py").write_text(
            moved.replace("    other =", "    from ._shared import press\n    other =")
        )
        return load_scenario(folder / "fact.py", "fact.py").text.cases[0].code

    assert code("C-c") == code("C-c") != code("C-d")
