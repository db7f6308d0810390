"""One scripted session of any agent, filmed. It waits on the truth, so a screen that is misread is kept."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress

from tuilab.agents.build import Build
from tuilab.errors import ExpectationFailed, TuilabError, Unsupported
from tuilab.lab.lab import Lab
from tuilab.model.replies import Edit, Hold, Replies, Run
from tuilab.results.store import FORMAT
from tuilab.scoring.camera import Camera
from tuilab.scoring.frames import Recording
from tuilab.scoring.hostile import hostile_text
from tuilab.scoring.variations import Variation

_SCENE_SECONDS = 0.4
_DRAFT = "a draft"
_TOKENS_PER_SECOND = 100
_ANSWERS = 3
_LIGHT_TERMINAL = {"window-style": "fg=#202020,bg=#ffffff"}


def record(build: Build, variation: Variation, known_screens: Sequence[str]) -> Recording:
    """Hostile text is made of `known_screens`, or with none, of the session's own."""
    recording = Recording(FORMAT, build.adapter.name, variation, [])
    with Lab(build) as lab:
        scenes = _Scenes(lab, variation, known_screens)
        try:
            scenes.play()
        except (TuilabError, ExpectationFailed) as problem:
            recording.stopped = lab.log.privacy.text(str(problem).partition("\n")[0])
        for frame in scenes.camera.frames:
            masked = lab.log.privacy.screen(frame.screen)
            frame.ansi, frame.title = masked.ansi, masked.title
            recording.frames.append(frame)
    return recording


class _Scenes:
    def __init__(self, lab: Lab, variation: Variation, known_screens: Sequence[str]) -> None:
        self._lab, self._adapter, self._known_screens = lab, lab.session.adapter, known_screens
        self._chance = random.Random(variation.seed)
        self._prompts = 0
        launch = variation.launch
        # The other terminals do not tell their colours, or have no options.
        is_light = variation.terminal == "tmux" and variation.chosen.get("theme") == "light"
        self._tui = lab.launch(
            *launch.flags,
            size=variation.size,
            terminal=variation.terminal,
            tmux_options=_LIGHT_TERMINAL if is_light else None,
            settings=launch.settings,
            files=launch.files,
            env=launch.env,
            wait=False,
        )
        self._truth = lab.truth.launches[0]
        self.camera = Camera(self._tui, self._truth)

    def play(self) -> None:
        self._start()
        for number in range(_ANSWERS):
            self._answer(pieces=1 + 2 * number, with_draft=number != 1)
        self._command()
        # A release may not offer its tool for edits.
        with suppress(Unsupported):
            self._edit_and_interrupt()

    def _start(self) -> None:
        self._await(lambda: self._truth.state == "idle", "the start")
        # The truth does not see a start-up dialog that no setting prevents.
        if self._tui.reading.kind in self._adapter.profile.dialogs.at_start:
            self._tui.choose(self._adapter.profile.dialogs.at_start[self._tui.reading.kind])
        self._scene("start", "idle")

    def _answer(self, pieces: int, with_draft: bool) -> None:
        answer = Hold(self._hostile(pieces), tokens_per_second=_TOKENS_PER_SECOND)
        self._send(answer)
        self._scene("answering", "busy", activity="answering")
        self._await(answer.streaming.is_set, "the answer to stream")
        if with_draft:
            self._type(list(_DRAFT), leaves_draft=True)
        self.camera.begin_change()
        answer.release()
        self._scene("answered", "idle")
        if not with_draft:
            self._type(list(_DRAFT), leaves_draft=True)
        self._type(["BSpace"] * len(_DRAFT), leaves_draft=False)

    def _command(self) -> None:
        job, answer = self._lab.job(), Hold("Done.")
        self._lab.write("output.txt", self._hostile(2).replace("```\n", ""))
        self._lab.write("show", f"#!/bin/sh\ncat output.txt\n{job.command}\n").chmod(0o755)
        self._send([Run("./show"), answer])
        if self._approve("command", lambda: self._tui.has_process(job.name)):
            self._scene("running", "busy", activity="running")
            job.finish()
            self._await(answer.streaming.is_set, "the command's result to reach the model")
            self.camera.film(_SCENE_SECONDS)
            self.camera.begin_change()
        answer.release()
        self._scene("ran", "idle")

    def _edit_and_interrupt(self) -> None:
        answer = Hold(self._hostile(1))
        edit = Edit(str(self._lab.work / "note.txt"), self._hostile(1))
        tools = self._adapter.profile.tools
        # A profile with no tools at all leaves them to its adapter.
        self._send(answer if tools.run and not tools.edit else [edit, answer])
        self._approve("edit", answer.streaming.is_set)
        self._scene("edited", "busy", activity="answering")
        self.camera.begin_change()
        key = (self._adapter.profile.ways.interrupt or ["Escape"])[0]
        # Some agents ask for a second press, and in vim mode the first one only leaves insert mode.
        for _ in range(3):
            if not answer.dropped.is_set():
                self._tui.press(key, guarded=False)
                self._tui.settle()
                self.camera.film(2 * _SCENE_SECONDS)
        answer.release()
        # An agent may put the stopped prompt back into the box.
        self.camera.draft = None
        self._scene("interrupted", "idle")

    def _approve(self, kind: str, went_ahead: Callable[[], bool]) -> bool:
        """False if it was rejected: in a pane too small for the options, Enter picks one unseen."""
        self._await(
            lambda: self._truth.state == "dialog" or went_ahead(), f"the {kind} to be approved or done"
        )
        if went_ahead():
            return True
        self._scene(f"{kind} approval", "dialog", kind=kind)
        self.camera.begin_change()
        reading = self._tui.reading
        if reading.kind in self._adapter.approval_kinds and reading.options:
            self._tui.approve()
        else:
            self._tui.press("Enter")
        self._await(lambda: went_ahead() or self._truth.state == "idle", f"the {kind} to go ahead")
        return went_ahead()

    def _send(self, replies: Replies) -> None:
        self._prompts += 1
        prompt = f"Play scene {self._prompts}."
        turn = self._tui.script(prompt, replies)
        self.camera.draft = None
        self._tui.paste(prompt)
        self._tui.settle()
        self.camera.film(max(self._adapter.paste_gap, 0.1))
        self.camera.begin_change()
        self._tui.press("Enter")
        self.camera.draft = False
        self._await(turn.started.is_set, "the prompt to reach the model")

    def _type(self, keys: Sequence[str], leaves_draft: bool) -> None:
        self.camera.draft = None
        for key in keys:
            self._tui.press("Space" if key == " " else key, guarded=False)
            self.camera.film(0.05)
        self._tui.settle()
        self.camera.film(_SCENE_SECONDS / 2)
        self._tui.settle()
        self.camera.draft = leaves_draft
        self.camera.take()

    def _scene(self, name: str, state: str, *, activity: str = "", kind: str = "") -> None:
        self._await(
            lambda: self._truth.state == state and activity in ("", self._truth.activity), f"scene {name!r}"
        )
        self.camera.end_change(name, kind)
        self.camera.film(_SCENE_SECONDS)

    def _await(self, test: Callable[[], object], what: str) -> None:
        def has_come() -> object:
            self._lab.session.raise_model_fault()
            return test()

        self.camera.film_until(has_come, what, self._adapter.start_timeout)

    def _hostile(self, pieces: int) -> str:
        screens = self._known_screens or [frame.screen.text for frame in self.camera.frames]
        return hostile_text(screens, self._chance, pieces)
