// How much one joint moves each vertex, as colour. The weight is a texture coordinate into a ramp.

import * as THREE from "oldbones/three.js";
import { isCorrective } from "oldbones/model.js";

/** From weight 0 to weight 1. They grow lighter all the way, so they can be read without telling hues apart. */
export const RAMP = ["#3d4a78", "#8a3fa8", "#e0456b", "#ff9330", "#fff06a"];

const texels = RAMP.flatMap((colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)).concat(255));
const ramp = Object.assign(new THREE.DataTexture(new Uint8Array(texels), RAMP.length, 1), {
  channel: 1,
  colorSpace: THREE.SRGBColorSpace,
  magFilter: THREE.LinearFilter,
  minFilter: THREE.LinearFilter,
  needsUpdate: true,
});

/** Paint the model by a joint's weights, or without a joint in its own colours. Return how many vertices it moves. */
export function showInfluence(model, joint) {
  const joints = new Set(model.joints);
  let moved = 0;
  for (const mesh of model.meshes) {
    const own = mesh.userData;
    if (joint) {
      own.heat ??= new THREE.MeshLambertMaterial({ map: ramp, side: own.material.side });
      const weights = mesh.isSkinnedMesh ? skinWeights(mesh, joint) : rigidWeights(mesh, joint, joints);
      if (!mesh.geometry.attributes.uv1) {
        mesh.geometry.setAttribute("uv1", new THREE.BufferAttribute(new Float32Array(2 * weights.length), 2));
      }
      const { uv1 } = mesh.geometry.attributes;
      weights.forEach((weight, vertex) => uv1.setX(vertex, (0.5 + weight * (RAMP.length - 1)) / RAMP.length));
      uv1.needsUpdate = true;
      moved += weights.filter(Boolean).length;
    }
    mesh.material = joint ? own.heat : own.material;
  }
  return moved;
}

function skinWeights({ geometry, skeleton }, joint) {
  const { skinIndex, skinWeight } = geometry.attributes;
  const counts = skeleton.bones.map((bone) => (isCorrective(bone) ? bone.parent : bone) === joint);
  const weights = new Float32Array(skinIndex.count);
  for (let vertex = 0; vertex < weights.length; vertex++) {
    for (let slot = 0; slot < skinIndex.itemSize; slot++) {
      if (counts[skinIndex.getComponent(vertex, slot)]) weights[vertex] += skinWeight.getComponent(vertex, slot);
    }
  }
  return weights;
}

/** A rigid mesh belongs wholly to the nearest joint at or above it. */
function rigidWeights(mesh, joint, joints) {
  let owner = mesh;
  while (owner && !joints.has(owner)) owner = owner.parent;
  return new Float32Array(mesh.geometry.attributes.position.count).fill(owner === joint ? 1 : 0);
}
