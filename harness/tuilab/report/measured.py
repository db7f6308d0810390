"""The "Measured" section: where, when and how."""

from collections.abc import Mapping, Sequence

from tuilab.install.npm import NPM
from tuilab.report.markdown import code, in_words, paragraphs, phrase
from tuilab.results.machine import OS_TITLES
from tuilab.results.result import Result
from tuilab.results.store import Entry

_STEERED = "the network only steered to a proxy that refuses"
_CONTAINMENT = {
    "namespaces": "in namespaces with no route out",
    "subreaper": f"without namespaces, and with {_STEERED}",
    "portable": f"at the portable level of containment, with {_STEERED}",
}


def measured_section(entry: Entry) -> str:
    how = (
        f"The scenario {code(entry.text.scenario)} recorded at each step the screen, the types of the "
        "agent's records, and whether the TUI ran. It read no record's content."
    )
    return paragraphs(*map(_series_paragraph, entry.by_series().values()), how)


def _series_paragraph(releases: Mapping[str, Sequence[Result]]) -> str:
    *older, release = releases
    results = releases[release]
    last = max(results, key=lambda result: (result.machine.date, bool(result.target)))
    machine, launches = last.machine, [launch for result in results for launch in result.launches]
    source = (
        "from npm" if last.source == NPM else f"a local build, SHA-256 {last.source.removeprefix('bin-')}…"
    )
    build = ", ".join(filter(None, [source, last.target]))
    modes = sorted({launch.mode for launch in launches if launch.mode})
    flags = [code(line) for line in sorted({" ".join(launch.flags) for launch in launches}) if line]
    real = last.model == "real"
    where = "with a copied login and the network open" if real else _CONTAINMENT[machine.containment]
    sentences = [
        f"{machine.date}, {phrase(last.agent_title)} {release} ({build}), "
        f"on {OS_TITLES.get(last.os, last.os)} ({phrase(machine.system)})"
        + (f", in {in_words(modes)} mode." if modes else "."),
        f"It ran in a private tmux {machine.tmux} server with a throwaway `HOME`, {where}.",
        f"Flags: {'; '.join(flags)}." if flags else "Flags: none.",
        "The model was the real service." if real else "The model was scripted.",
        f"Measured on: {machine.kind}.",
        f"Also measured: {in_words(older)}." if older else "",
    ]
    return "\n".join(filter(None, sentences))
