// The clock, and the controls that set it: the clip list, play, scrub and speed.

import { fillSelect, ui } from "oldbones/dom.js";

const STEP_SECONDS = 1 / 30;
const CLIP_ROWS = 8;

export class Player {
  seconds = 0;
  playing = true;
  model = null;

  constructor(stage) {
    this.stage = stage;
    ui.clip.addEventListener("change", () => this.#startClip());
    ui.play.addEventListener("click", () => this.play(!this.playing));
    ui.scrub.addEventListener("input", () => this.pauseAt(ui.scrub.valueAsNumber));
  }

  get duration() {
    return this.model?.clip?.duration ?? 0;
  }

  /** Take a model, or null, and start the clip with that index. Index -1 is the rest pose. */
  take(model, clipIndex) {
    this.model = model;
    const names = model?.clips.map((clip) => clip.name) ?? [];
    fillSelect(ui.clip, [...names, "(rest pose)"], clipIndex < 0 ? names.length : clipIndex);
    ui.clip.size = Math.min(names.length + 1, CLIP_ROWS);
    ui.clips.hidden = !names.length;
    this.#startClip();
  }

  play(playing) {
    this.playing = playing;
    ui.play.setAttribute("aria-label", playing ? "Pause" : "Play");
  }

  pauseAt(seconds) {
    this.play(false);
    this.#show(Math.min(Math.max(seconds, 0), this.duration));
  }

  step(frames) {
    this.pauseAt(this.seconds + frames * STEP_SECONDS);
  }

  nextClip(offset) {
    ui.clip.selectedIndex = (ui.clip.selectedIndex + offset + ui.clip.length) % ui.clip.length;
    this.#startClip();
  }

  advance(elapsedSeconds) {
    if (this.playing && this.duration) this.#show((this.seconds + elapsedSeconds * ui.speed.value) % this.duration);
  }

  #startClip() {
    if (this.model) {
      this.model.choose(this.model.clips[ui.clip.selectedIndex] ?? null);
      this.stage.hold(this.model.outline());
    }
    ui.scrub.max = this.duration;
    ui.play.disabled = ui.scrub.disabled = ui.speed.disabled = !this.duration;
    this.#show(0);
  }

  #show(seconds) {
    this.seconds = ui.scrub.value = seconds;
    ui.clock.value = `${seconds.toFixed(2)} / ${this.duration.toFixed(2)} s`;
    this.model?.pose(seconds);
    this.stage.stale = true;
  }
}
