// Puts the viewer together, and opens the model that is chosen.

import { counted, element, ui } from "oldbones/dom.js";
import { Inspector } from "oldbones/inspector.js";
import { bindKeys } from "oldbones/keys.js";
import { showLibrary } from "oldbones/library.js";
import { Model } from "oldbones/model.js";
import { Player } from "oldbones/player.js";
import { Stage } from "oldbones/stage.js";

const LONGEST_TICK_SECONDS = 0.25; // after a pause in a hidden tab, the clip goes on from where it was

const { studio, figures } = JSON.parse(ui.contents.textContent);
export const stage = new Stage(ui.canvas, studio);
export const player = new Player(stage);
const inspector = new Inspector(stage);
let shownFigure = null;
let latestRequest = 0;

async function open(figure, outfit) {
  const request = ++latestRequest;
  ui.status.textContent = "Loading…";
  const { details, glb, model } = await load(outfit);
  if (request !== latestRequest) return model?.dispose();

  // Another outfit of the same figure keeps the camera and the clip.
  const sameClip = figure === shownFigure ? (model?.clips.findIndex((clip) => clip.name === ui.clip.value) ?? -1) : -1;
  stage.moved &&= figure === shownFigure;
  shownFigure = figure;
  player.model?.dispose();
  if (model) stage.scene.add(model.root);
  player.take(model, sameClip < 0 ? details.openingClip : sameClip);
  inspector.take(model);
  describe(figure, details, model);
  offerDownload(outfit, glb);
}

/** The addresses are the server's, which converts when asked, or hold their data themselves. */
async function load(outfit) {
  try {
    const details = await (await fetch(outfit.details)).json();
    if (details.failure) return { details, model: null };
    const glb = await (await fetch(outfit.glb)).blob();
    return { details, glb, model: await Model.parse(await glb.arrayBuffer()) };
  } catch (error) {
    const hint = outfit.glb.startsWith("data:") ? "" : " Is `oldbones view` still running?";
    return { details: { failure: `${error.message}.${hint}`, diagnostics: [] }, model: null };
  }
}

function describe(figure, { failure, diagnostics, triangles }, model) {
  ui.name.textContent = figure.label;
  ui.status.textContent = failure ? `This model cannot be shown. ${failure}` : "";
  const counts = model ? { triangle: triangles, [model.jointKind]: model.joints.length, clip: model.clips.length } : {};
  ui.counts.textContent = Object.entries(counts).map(([what, count]) => counted(count, what)).join(" · ");
  ui.warnings.replaceChildren(
    ...diagnostics.map(({ severity, code, message, count, file }) =>
      element(
        "li",
        { className: severity, title: file },
        element("b", {}, `${severity} ${code}${count > 1 ? ` ×${count}` : ""}`),
        message,
      ),
    ),
  );
}

function offerDownload(outfit, glb) {
  URL.revokeObjectURL(ui.download.href);
  ui.download.hidden = !glb;
  if (glb) Object.assign(ui.download, { href: URL.createObjectURL(glb), download: outfit.fileName });
}

let lastTick = null;
stage.renderer.setAnimationLoop((milliseconds) => {
  player.advance(Math.min((milliseconds - (lastTick ?? milliseconds)) / 1000, LONGEST_TICK_SECONDS));
  lastTick = milliseconds;
  if (!stage.stale) return;
  inspector.update();
  stage.draw();
});
ui.reset.addEventListener("click", () => stage.reset());
bindKeys(stage, player);
showLibrary(figures, open);
