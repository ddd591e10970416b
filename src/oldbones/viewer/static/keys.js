// Keyboard shortcuts. A key that the focused control has a use for is left to it.

import { ui } from "oldbones/dom.js";

const TURN_RADIANS = Math.PI / 18;
const ZOOM = 1.15;

export function bindKeys(stage, player) {
  const actions = {
    arrowleft: () => stage.orbit(-TURN_RADIANS, 0),
    arrowright: () => stage.orbit(TURN_RADIANS, 0),
    arrowup: () => stage.orbit(0, -TURN_RADIANS),
    arrowdown: () => stage.orbit(0, TURN_RADIANS),
    "+": () => stage.zoom(ZOOM),
    "=": () => stage.zoom(ZOOM),
    "-": () => stage.zoom(1 / ZOOM),
    " ": () => ui.play.click(),
    ",": () => player.step(-1),
    ".": () => player.step(1),
    "[": () => player.nextClip(-1),
    "]": () => player.nextClip(1),
    "/": () => ui.search.focus(),
    r: () => ui.reset.click(),
    s: () => ui.skeleton.click(),
    w: () => ui.wireframe.click(),
    n: () => ui.normals.click(),
    f: () => ui.floor.click(),
  };
  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const isChord = event.metaKey || event.ctrlKey !== event.altKey; // both at once are AltGr, which types [ and ]
    if (isChord || !Object.hasOwn(actions, key) || usesKey(event.target, key)) return;
    event.preventDefault();
    actions[key]();
  });
}

function usesKey(control, key) {
  if (control === ui.search) return true;
  if (key.startsWith("arrow")) return control.matches("select, [type=range], [type=radio]");
  if (key === " ") return control.matches("button, summary, [type=checkbox], select:not(#clip)");
  return control === ui.joint && /^[a-z]$/.test(key); // typing a joint's name finds it
}
