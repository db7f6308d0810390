"""The "Measured" section: where, when and how."""

from collections.abc import Mapping, Sequence

from tuilab.install.source import describe_source
from tuilab.report.markdown import bullets, code, in_words, paragraphs, phrase
from tuilab.report.outcomes import build_name
from tuilab.report.phrases import BRIEF_WINDOW, act_phrase
from tuilab.report.stretches import measured
from tuilab.results.machine import OS_TITLES
from tuilab.results.result import Result
from tuilab.results.store import Entry

_STEERED = "the network only steered to a proxy that refuses"
_CONTAINMENT = {
    "namespaces": "in namespaces with no route out",
    "subreaper": f"without namespaces, and with {_STEERED}",
    "portable": f"at the portable level of containment, with {_STEERED}",
}
_TERMINALS = {
    "tmux": "in a private tmux {tmux} server",
    "detached": "in a private tmux {tmux} server that was detached and had no configuration",
    "pty": "on a bare pseudo-terminal with no tmux",
}


def conditions(entry: Entry) -> str:
    """What is true of every series is said once."""
    by_series = (
        {release: some for release, results in releases.items() if (some := measured(results))}
        for releases in entry.by_series().values()
    )
    each = [_sentences(releases) for releases in by_series if releases]
    if len(each) <= 1:
        return "".join(paragraphs("\n".join(only), _method(entry)) for only in each)
    shared = [one for one in each[0][1:] if all(one in other for other in each)]
    own = bullets(" ".join(one for one in sentences if one not in shared) for sentences in each)
    return paragraphs(own, "\n".join(shared), _method(entry))


def _sentences(releases: Mapping[str, Sequence[Result]]) -> list[str]:
    *older, release = releases
    results = releases[release]
    last = max(results, key=lambda result: (result.machine.date, bool(result.target)))
    machine, launches = last.machine, [launch for result in results for launch in result.launches]
    build = ", ".join(filter(None, [describe_source(last.source), last.target]))
    modes = sorted({launch.mode for launch in launches if launch.mode})
    flags = [code(line) for line in sorted({" ".join(launch.flags) for launch in launches}) if line]
    managed = sorted({code(file) for launch in launches for file in launch.machine_settings})
    real = last.model == "real"
    where = "with a copied login and the network open" if real else _CONTAINMENT[machine.containment]
    terminal = _TERMINALS.get(last.terminal, "in the terminal {name}").format(
        tmux=machine.tmux, name=code(last.terminal)
    )
    sentences = [
        f"{machine.date}, {build_name(last)} ({build}), "
        f"on {OS_TITLES.get(last.os, last.os)} ({phrase(machine.system)})"
        + (f", in {in_words(modes)} mode." if modes else "."),
        f"It was launched with {', or with '.join(flags)}." if flags else "",
        f"The agent ran {terminal}, with a throwaway `HOME`, {where}.",
        f"It could read the machine's own settings in {in_words(managed)}." if managed else "",
        "The model was the real service." if real else "The model was scripted.",
        f"Measured on: {machine.kind}.",
        f"Also measured: {in_words(older)}." if older else "",
    ]
    return list(filter(None, sentences))


def _method(entry: Entry) -> str:
    acts = [act for results in entry.newest().values() for result in results for act in result.all_events()]
    pauses: dict[str, dict[str, None]] = {}
    for act in (act for act in acts if act.kind == "pause"):
        pauses.setdefault(phrase(" ".join(act.args)), {})[f"{act.declared or 0:g} s"] = None
    timed = [f"waited {in_words(list(times), 'or')} ({why})" for why, times in pauses.items()]
    timed += dict.fromkeys(
        act_phrase(act)
        for act in acts
        if act.declared
        and (act.kind.startswith("press") or (act.kind == "watch_process" and act.declared > BRIEF_WINDOW))
    )
    sentences = [
        f"The scenario {code(entry.text.scenario)} recorded at each step the screen, the types of the "
        "agent's records, and whether the TUI ran. It read no record's content.",
        f"Where something did not happen and no time is given, it watched for up to {BRIEF_WINDOW:g} s."
        * any(act.is_claim and act.declared for act in acts),
        f"As part of the experiment, it {in_words(timed)}." * bool(timed),
    ]
    return "\n".join(filter(None, sentences))
