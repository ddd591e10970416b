// The controls that lay a model open: skeleton, wireframe, normals, floor and the heat map.

import { counted, fillSelect, ui } from "oldbones/dom.js";
import { RAMP, showInfluence } from "oldbones/heat.js";
import { showNormals, showWireframe } from "oldbones/lines.js";
import { Skeleton } from "oldbones/skeleton.js";

export class Inspector {
  model = null;
  skeleton = null;

  constructor(stage) {
    this.stage = stage;
    ui.ramp.style.background = `linear-gradient(to right, ${RAMP})`;
    for (const control of [ui.skeleton, ui.wireframe, ui.normals, ui.floor, ui.joint]) {
      control.addEventListener("change", () => this.#apply());
    }
  }

  /** Take a model, or null. The choices carry over from the last one, the joint by its name. */
  take(model) {
    const joints = model?.joints ?? [];
    const names = joints.map((joint) => joint.userData.name);
    fillSelect(ui.joint, ["(none)", ...names], names.indexOf(ui.joint.value) + 1);
    this.model = model;
    this.skeleton?.dispose();
    this.skeleton = new Skeleton(joints, model?.size ?? 1, this.stage.studio);
    this.stage.overlay.add(this.skeleton);
    this.#apply();
  }

  /** Follow the model's pose. */
  update() {
    if (this.skeleton?.visible) this.skeleton.update();
  }

  #apply() {
    const { model, skeleton, stage } = this;
    const joint = model?.joints[ui.joint.selectedIndex - 1];
    ui.legend.hidden = !joint;
    stage.floor.visible = ui.floor.checked && model !== null;
    stage.stale = true;
    if (!model) return;
    skeleton.visible = ui.skeleton.checked || !model.meshes.length;
    skeleton.marked = joint;
    ui.moved.textContent = `It moves ${counted(showInfluence(model, joint), "vertex", "vertices")}.`;
    showWireframe(model, ui.wireframe.checked);
    showNormals(model, ui.normals.checked);
  }
}
