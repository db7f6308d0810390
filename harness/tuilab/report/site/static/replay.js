"use strict";

// Seconds. In playing, a longer wait is cut to this.
const LONGEST_WAIT = 1.5;

class Player {
  constructor(root) {
    this.root = root;
    this.length = Number(root.dataset.length);
    this.film = JSON.parse(root.querySelector("script").textContent);
    this.screens = [...root.querySelectorAll(".film pre")];
    this.range = root.querySelector("[type=range]");
    this.events = [...root.querySelectorAll(".events button")];
    this.jumps = [...root.querySelectorAll(".jumps button")];
    // Frames may share a time, so the place is one among all frames and not only a time.
    this.frames = this.film.terminals
      .flatMap((frames, terminal) => frames.map(([t, columns, rows]) => ({ t, columns, rows, terminal })))
      .sort((one, other) => one.t - other.t);
    this.range.addEventListener("input", () => this.jump(Number(this.range.value)));
    root.addEventListener("click", ({ target }) => this.press(target.closest("button")));
    root.querySelector("[type=search]").addEventListener("input", ({ target }) => this.find(target.value));
    this.go(this.length);
  }

  press(button) {
    if (!button) return;
    const { t, frames, step } = button.dataset;
    if (frames) this.byFrame(Number(frames));
    else if (!t) this.playing ? this.pause() : this.play();
    else if (this.events.includes(button)) this.toEvent(button);
    else {
      this.jump(Number(t));
      for (const other of players.filter((one) => one !== this)) {
        const same = other.jumps.find((jump) => jump.dataset.step === step);
        if (same || !step) other.jump(same ? Number(same.dataset.t) : other.length);
      }
    }
  }

  go(t, frame, event) {
    this.t = Math.min(Math.max(t, 0), this.length);
    this.frame = frame ?? this.frames.findLastIndex((one) => one.t <= this.t);
    this.screens.forEach((screen, terminal) => {
      const own = (one) => one.terminal === terminal;
      const { columns, rows } = this.frames.slice(0, this.frame + 1).findLast(own) ?? this.frames.find(own);
      screen.style.setProperty("--columns", columns);
      screen.innerHTML = rows.map((row) => `${this.film.rows[row]}\n`).join("");
    });
    this.range.value = this.t;
    this.root.querySelector("output").textContent = `${this.t.toFixed(2)} of ${this.length.toFixed(2)} s`;
    this.event?.removeAttribute("aria-current");
    this.event = event ?? this.found().findLast((one) => Number(one.dataset.t) <= this.t);
    this.event?.setAttribute("aria-current", "true");
    if (this.event) {
      const list = this.event.closest("ol"), { offsetTop, offsetHeight } = this.event;
      list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
    }
  }

  jump(...place) {
    this.pause();
    this.go(...place);
  }

  found() {
    return this.events.filter((one) => !one.parentElement.hidden);
  }

  find(words) {
    for (const one of this.events) one.parentElement.hidden = !one.textContent.toLowerCase().includes(words.toLowerCase());
    if (words) this.toEvent(this.found()[0]);
  }

  toEvent(event) {
    if (event) this.jump(Number(event.dataset.t), undefined, event);
  }

  byFrame(count) {
    const frame = this.frames[this.frame + count];
    if (frame) this.jump(frame.t, this.frame + count);
  }

  byEvent(count) {
    const found = this.found();
    this.toEvent(found[found.indexOf(this.event) + count]);
  }

  byStep(count) {
    const lies = (jump) => Math.sign(Number(jump.dataset.t) - this.t) === count;
    this.press(count > 0 ? this.jumps.find(lies) : this.jumps.findLast(lies));
  }

  play() {
    if (this.t >= this.length) this.go(0);
    this.root.querySelector(".play").textContent = "Pause";
    let before = performance.now();
    const advance = () => {
      const now = performance.now(), next = this.frames[this.frame + 1]?.t ?? this.length;
      this.go(Math.max(this.t + (now - before) / 1000, next - LONGEST_WAIT));
      before = now;
      if (this.t >= this.length) this.pause();
    };
    this.playing = setInterval(advance, 20);
  }

  pause() {
    clearInterval(this.playing);
    this.playing = 0;
    this.root.querySelector(".play").textContent = "Play";
  }
}

const players = [...document.querySelectorAll(".player")].map((root) => new Player(root));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("[type=search]") && !["ArrowUp", "ArrowDown"].includes(key);
  const pressing = key === " " && target.matches(".film button, summary");
  if (typing || pressing || event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(key))) return;
  const player = players.find((one) => one.root.contains(target)) ?? players.at(-1);
  const act = {
    " ": () => player.press(player.root.querySelector(".play")),
    ArrowLeft: () => player.byFrame(-1),
    ArrowRight: () => player.byFrame(1),
    ArrowUp: () => player.byEvent(-1),
    ArrowDown: () => player.byEvent(1),
    "[": () => player.byStep(-1),
    "]": () => player.byStep(1),
    Home: () => player.jump(0),
    End: () => player.jump(player.length),
    "/": () => player.root.querySelector("[type=search]").focus(),
  }[key];
  if (!act) return;
  event.preventDefault();
  act();
});
