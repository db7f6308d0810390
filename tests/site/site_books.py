"""Made-up books for the site's tests. Nothing here was measured."""

from tuilab.files import write_files
from tuilab.results.result import CaseText, FactText, Failure, Machine, Result
from tuilab.results.steps import Act, Capture, LabelledScreen, Step
from tuilab.results.store import Entry, Store

MACHINE = Machine("2027-01-01", "Debian 12, x86_64", "container", "3.3a", "namespaces")
MARKUP = '<img src=x onerror="document.title=1">"><script>document.title=1</script>'


def capture(*rows):
    banner = "\x1b[1;38;2;255;100;0mBanner\x1b[0m \x1b[7mreversed\x1b[0m"
    return Capture("\n".join([banner, "漢字✳ |", "abcde |", *rows, ""]), (100, 30), volatile=[r"\d+s"])


def text(number, title="Ctrl+C stops a turn", agent="alpha", cases=("interrupt",), mechanism=""):
    claims = [CaseText(case, "It stops.", [case]) for case in cases]
    return FactText(f"{number:03d}", title, agent, f"scenarios/{number}.py", "", mechanism, "", [], claims)


def result(
    number, release, *, agent="alpha", case="interrupt", state="idle", outcome="holds", shown=(), **more
):
    screen = capture(f"it is {state}", f"took {len(release) + ord(release[2])}s", *shown)
    step = Step(
        name=more.pop("step", "Ctrl+C"),
        state=state,
        records=["aborted"] if state == "idle" else [],
        table=more.pop("table", ""),
        observed=more.get("observed", {}),
        events=[Act("press", ["C-c"]), Act("expect_state", [state])],
        capture=screen,
    )
    return Result(
        fact=f"{number:03d}",
        case=case,
        agent=agent,
        agent_title=agent.title(),
        release=release,
        os=more.pop("os", "linux"),
        outcome=outcome,
        failure=Failure("expected idle", step.name, capture=screen) if outcome == "known-fault" else None,
        machine=MACHINE,
        steps=[step],
        screens=[LabelledScreen(f"after-{number}-{case}", state, screen)],
        **more,
    )


def small_book():
    states = {"1.8.0": "idle", "1.9.0": "idle", "1.10.0": "busy"}
    keys = {"alpha": "idle", "beta": "idle", "gamma": "exited"}
    hostile = {"step": MARKUP, "shown": [MARKUP], "observed": {MARKUP: MARKUP}, "table": MARKUP}
    prose = f"{MARKUP} ![x](http://localhost/x.png) [x](javascript:alert(1)) See fact 1."
    return [
        Entry(
            text(1),
            [*(result(1, one, state=state) for one, state in states.items()), result(1, "1.9.0", os="macos")],
        ),
        Entry(
            text(2, "Esc closes a dialog"),
            [
                result(2, "1.8.0", outcome="unsupported", reason="it has no dialog"),
                result(2, "1.10.0", state="busy", outcome="known-fault", reason="it stays open"),
            ],
        ),
        Entry(
            text(101, "The same key", None, [f"case{n}" for n in range(13)]),
            [
                result(101, "1.10.0", agent=agent, case=f"case{n}", state=state, table="Busy", step=f"F{n}")
                for agent, state in keys.items()
                for n in range(13)
            ],
        ),
        Entry(
            text(102, MARKUP, None, [MARKUP], prose),
            [result(102, one, case=MARKUP, state=state, **hostile) for one, state in states.items()],
        ),
    ]


def large_book(facts, releases):
    """Each fact has three cases, and changes twice."""
    cases = ("one", "two", "three")
    rows = [
        f"\x1b[2m{n:>3}\x1b[0m \x1b[3{n % 7 + 1}ma line of a transcript\x1b[0m and some more"
        for n in range(20)
    ]

    def state(number, minor):
        return "busy" if number % releases < minor <= number % releases + 9 else "idle"

    return [
        Entry(
            text(number, cases=cases),
            [
                result(number, f"1.{minor}.0", case=case, state=state(number, minor), shown=rows)
                for minor in range(releases)
                for case in cases
            ],
        )
        for number in range(601, 601 + facts)
    ]


def make_lab(folder, book):
    store = Store(folder)
    write_files({folder / "tuilab.toml": b""})
    for entry in book:
        write_files(store.text_file(entry.text) | store.files_with(entry.results))
    return folder
