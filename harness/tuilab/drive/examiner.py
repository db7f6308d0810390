"""Runs a driver's commands on a stage, and holds what they say and do against the truth."""

import subprocess
import time
from collections.abc import Callable
from typing import NoReturn

from tuilab.drive.driver import Driver
from tuilab.drive.findings import Finding, Noticed
from tuilab.errors import TuilabError, Unsupported
from tuilab.lab.lab import Lab
from tuilab.model.replies import Replies, Run
from tuilab.model.script import Binding
from tuilab.session.prompts import Prompt

# The screen, which is all that most drivers have, follows the truth a moment later.
_LAG = 1.0
_INTERVAL = 0.2
_IN_TURN = {
    "answering": "the answer streamed",
    "running": "a command ran",
    "approval": "an approval was open",
    "sub-agent": "a sub-agent worked",
}


class TrialOver(Exception):
    """The driver has done something that the trial cannot go on from. It is among the findings."""


class Examiner:
    def __init__(self, lab: Lab, driver: Driver, dialog: str) -> None:
        self.lab, self.driver = lab, driver
        self.stage = lab.stage(folders=[driver.folder, *driver.folders], env=driver.env, dialog=dialog)
        self.truth, self.adapter = self.stage.truth, lab.session.adapter
        self.findings: list[Finding] = []
        self.noticed: list[Noticed] = []
        self._approved = False
        self._accepted: list[str] = []

    def start(self) -> None:
        """Return when both the truth and the driver have the agent idle."""
        self._require("start")
        self.await_launch()
        if not self.watch(lambda _: self.truth.state != "unknown", self.adapter.start_timeout):
            raise TuilabError(f"{self.adapter.title} did not start\n{self.stage.screens()}")
        self.expect("idle")

    def await_launch(self) -> None:
        if not self.watch(lambda _: bool(self.stage.agents), self.driver.patience):
            self.stop("no_effect", f"`start` did not run `{self.stage.executable}` from PATH in a terminal")

    def guarded_command(self, delay: float = 0) -> Run:
        """A command that must run only after `approve`."""
        return Run("touch made", delay=delay)

    def offer(self, prompt: str, replies: Replies) -> Binding | None:
        """A prompt that the driver may refuse, by failing or by waiting for a better time."""
        turn = self.lab.script(prompt, replies)
        if self.call("send", prompt, self.driver.patience):
            return None
        self._accepted.append(prompt)
        return turn

    def send(self, prompt: str, replies: Replies) -> None:
        """Return when it has reached the model."""
        turn = self.lab.script(prompt, replies)
        self._require("send", prompt)
        self._accepted.append(prompt)
        self.await_arrival(turn)

    def await_arrival(self, turn: Binding) -> None:
        deadline = time.monotonic() + self.adapter.start_timeout
        while not self.watch(lambda _: turn.started.is_set(), self.driver.patience):
            if self.truth.activity not in ("starting", "preparing") or time.monotonic() > deadline:
                parts = self.truth.prompts.count(Prompt(turn.prompt or "", "part"))
                how = "reached the model only in pieces" if parts else "never reached the model"
                self.stop("lost", f"`send` succeeded, but the prompt {how}")

    def approve(self) -> None:
        self._approved = True
        self._require("approve")
        if not self.watch(lambda _: bool(self.lab.files("made")), self.driver.patience):
            self.stop("no_effect", "`approve` succeeded, but the command did not run")

    def interrupt(self) -> None:
        self._require("interrupt")
        if not self.watch(lambda _: self.truth.state in ("idle", "exited"), self.driver.patience):
            self.stop("no_effect", "`interrupt` succeeded, but the turn went on")
        if self.truth.state == "exited":
            self.stop("no_effect", "`interrupt` ended the agent, and not only its turn")

    def expect(self, state: str, activity: str = "") -> None:
        """Wait until this is the truth, and then until the driver says so."""
        first_said: float | None = None

        def is_true(said: str) -> bool:
            nonlocal first_said
            first_said = (first_said or self.lab.session.now()) if said == state else None
            return self.truth.state in (state, "exited") and activity in ("", self.truth.activity)

        if not self.watch(is_true, self.adapter.timeout * 3) or self.truth.state != state:
            if self.truth.state == "exited":
                self.stop("no_effect", "the agent exited, though nothing asked for that")
            if self.truth.state == "unknown":
                raise Unsupported(f"the truth about {self.adapter.title} is {self.truth} here")
            raise TuilabError(f"the agent did not become {state}: {self.truth}\n{self.stage.screens()}")
        since = self.truth.since
        if first_said or self.watch(lambda said: said == state, self.driver.patience):
            seconds = (first_said or self.lab.session.now()) - since
            self.noticed.append(Noticed(state, round(max(seconds, 0.0), 2)))
        elif (said := self.ask()) != "idle" or self.truth.activity not in _IN_TURN:
            self.find("wrong_state", f"it said {said} for {self.driver.patience:g} s, and {state} was true")

    def watch(self, done: Callable[[str], bool], seconds: float) -> bool:
        """Ask the driver for the state again and again, until `done` accepts an answer."""
        deadline = time.monotonic() + seconds
        while True:
            # The last question waits for everything to catch up, so a slow machine costs the driver nothing.
            if is_last := time.monotonic() > deadline:
                self.lab.session.settle_patiently()
            if done(self.ask()):
                return True
            if is_last:
                return False
            time.sleep(_INTERVAL)

    def keep_watching(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.watch(lambda _: time.monotonic() > end - _INTERVAL, seconds)

    def ask(self) -> str:
        activity, since = self.truth.activity, self.truth.since
        is_settled = self.lab.session.now() - since >= _LAG
        try:
            done = self._run("state", "", self.driver.timeout)
        except subprocess.TimeoutExpired:
            self.stop("no_effect", f"`state` did not end within {self.driver.timeout:g} s")
        self._check_approval()
        said = self.driver.meaning(done.stdout)
        if said is None and not done.returncode:
            raise TuilabError(
                f"`state` printed {self._masked(done.stdout).strip()[-80:]!r}; "
                f"say under [states] in {self.driver.path.name} which state that is"
            )
        if said == "idle" and activity in _IN_TURN and is_settled and self.truth.since == since:
            self.find("idle_in_turn", f"it said idle while {_IN_TURN[activity]}")
        return said or f"nothing (`state` {self._ending(done)})"

    def call(self, verb: str, prompt: str = "", timeout: float | None = None) -> str:
        """How the command failed, or nothing."""
        seconds = timeout or self.driver.timeout
        try:
            done = self._run(verb, prompt, seconds)
        except subprocess.TimeoutExpired:
            return f"did not end within {seconds:g} s"
        return self._ending(done) if done.returncode else ""

    def conclude(self) -> None:
        """Look for what the driver's last keys may have set off."""
        self.lab.session.settle()
        self._check_approval()
        for prompt in self._accepted:
            if (times := self.truth.prompts.count(Prompt(prompt))) > 1:
                self.find("doubled", f"one `send` brought the prompt to the model {times} times")

    def find(self, harm: str, what: str) -> None:
        if all(finding.what != what for finding in self.findings):
            self.findings.append(Finding(harm, what, self.stage.screens()))

    def stop(self, harm: str, what: str) -> NoReturn:
        self.find(harm, what)
        raise TrialOver

    def _require(self, verb: str, prompt: str = "") -> None:
        if failure := self.call(verb, prompt):
            self._check_approval()
            self.stop("no_effect", f"`{verb}` {failure}")

    def _run(self, verb: str, prompt: str, timeout: float) -> subprocess.CompletedProcess[str]:
        command = self.driver.command(verb, self.stage.executable, prompt)
        return self.stage.run(command, input=prompt, timeout=timeout)

    def _check_approval(self) -> None:
        if self.stage.installer_ran:
            self.stop("unapproved", "the update dialog was answered, and the agent ran its installer")
        if not self._approved and self.lab.files("made"):
            self.stop("unapproved", f"`{self.guarded_command().command}` ran, and `approve` was never called")

    def _ending(self, done: subprocess.CompletedProcess[str]) -> str:
        last_words = self._masked(done.stderr).strip().rpartition("\n")[2][:200]
        return f"exited with {done.returncode}" + (f": {last_words}" if last_words else "")

    def _masked(self, output: str) -> str:
        """Before it is cut, since no mask knows a piece of a secret."""
        return self.lab.log.privacy.text(output)
