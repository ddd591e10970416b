// A loaded GLB: its meshes, joints and clips, and posing them.

import * as THREE from "oldbones/three.js";
import { materialTracks, matt } from "oldbones/materials.js";

const OUTLINE_VERTICES = 3000;
const OUTLINE_MOMENTS = 16;

export class Model {
  meshes = [];
  /** The playing clip, or null at rest. */
  clip = null;
  #action = null;

  static async parse(glb) {
    const gltf = await new THREE.GLTFLoader().parseAsync(glb, "");
    const model = new Model(gltf);
    model.clips = await Promise.all(gltf.animations.map((motion, index) => clipOf(gltf, motion, index, model.meshes)));
    return model;
  }

  constructor({ scene, parser }) {
    this.root = scene;
    this.mixer = new THREE.AnimationMixer(scene);
    const nodes = [];
    scene.traverse((object) => {
      if (object.isMesh) this.meshes.push(object);
      if (object.isLight) object.layers.disableAll(); // the stage has its own
      const node = parser.json.nodes?.[parser.associations.get(object)?.nodes];
      if (node) nodes.push(object);
      object.userData = { name: node?.name }; // without the file's extras, and as it was before three.js rewrote it
    });
    for (const mesh of this.meshes) {
      mesh.userData.materialIndex = parser.associations.get(mesh.material)?.materials;
      mesh.material = mesh.userData.material = matt(mesh.material);
      mesh.frustumCulled = false; // three.js would test the box of the rest pose
    }
    const bones = nodes.filter((node) => node.isBone && !isCorrective(node));
    /** What the skeleton shows: a skin's joints, or else every node. */
    this.joints = bones.length ? bones : nodes;
    this.jointKind = bones.length ? "joint" : "node";
    this.vertexCount = this.meshes.reduce((sum, mesh) => sum + mesh.geometry.attributes.position.count, 0);
    this.size = new THREE.Box3().setFromPoints(this.outline()).getSize(new THREE.Vector3()).length() || 1;
  }

  /** Change to a clip, or with null to the rest pose. */
  choose(clip) {
    this.mixer.stopAllAction();
    for (const track of this.clip?.materialTracks ?? []) track.restore();
    this.clip = clip;
    this.#action = clip && this.mixer.clipAction(clip.motion).play();
  }

  pose(seconds) {
    if (this.clip) {
      this.#action.time = seconds;
      this.mixer.update(0);
      for (const track of this.clip.materialTracks) track.apply(seconds);
    }
    this.root.updateMatrixWorld(true);
  }

  /** Return a sample of the places that vertices pass through in the clip. It leaves the model posed anywhere. */
  outline() {
    const stride = Math.ceil(this.vertexCount / OUTLINE_VERTICES);
    const moments = this.clip?.duration ? OUTLINE_MOMENTS : 1;
    const points = [];
    for (let moment = 0; moment < moments; moment++) {
      this.pose(((this.clip?.duration ?? 0) * moment) / (OUTLINE_MOMENTS - 1));
      for (const mesh of this.meshes) {
        for (let vertex = moment % stride; vertex < mesh.geometry.attributes.position.count; vertex += stride) {
          points.push(mesh.getVertexPosition(vertex, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld));
        }
      }
    }
    if (!points.length) points.push(...this.joints.map((joint) => joint.getWorldPosition(new THREE.Vector3())));
    return points;
  }

  dispose() {
    this.root.removeFromParent();
    this.root.traverse((object) => {
      const { material, heat } = object.userData;
      const parts = [object.geometry, object.skeleton, object.material, material, material?.map, heat];
      for (const part of parts) part?.dispose?.();
    });
  }
}

/** A helper that the GLB needs, and that the source does not have: it counts as its parent. */
export function isCorrective(node) {
  return /^(.+)_fix\d+$/.exec(node.userData.name)?.[1] === (node.parent.userData.name ?? null);
}

async function clipOf({ parser }, motion, index, meshes) {
  const tracks = await materialTracks(parser, parser.json.animations[index], meshes);
  const duration = Math.max(motion.duration, ...tracks.map((track) => track.duration));
  return { name: motion.name, duration, motion, materialTracks: tracks };
}
