// Wireframe and normals. Each is a twin of a mesh, drawn as lines, so the graphics card skins and morphs it alike.

import * as THREE from "oldbones/three.js";

const MOST_NORMALS = 20000; // more are only fur
const NORMAL_LENGTH = 0.018; // of the model's size

export function showWireframe(model, shown) {
  for (const mesh of model.meshes) {
    if (shown) mesh.userData.wireframe ??= twin(mesh, mesh.geometry, "#0d1016", 0.6);
    if (mesh.userData.wireframe) mesh.userData.wireframe.visible = shown;
    // The surface steps back, or it would hide half of each line.
    Object.assign(mesh.material, { polygonOffset: shown, polygonOffsetFactor: 1, polygonOffsetUnits: 1 });
  }
}

export function showNormals(model, shown) {
  const stride = Math.ceil(model.vertexCount / MOST_NORMALS);
  for (const mesh of model.meshes) {
    if (shown) mesh.userData.normals ??= twin(mesh, bristles(mesh, stride, model.size), "#4fd8ff", 0.85);
    if (mesh.userData.normals) mesh.userData.normals.visible = shown;
  }
}

function twin(mesh, geometry, color, opacity) {
  const material = new THREE.MeshBasicMaterial({ color, opacity, transparent: true, wireframe: true });
  const copy = new mesh.constructor(geometry, material);
  if (mesh.isSkinnedMesh) copy.bind(mesh.skeleton, mesh.bindMatrix);
  copy.morphTargetInfluences = mesh.morphTargetInfluences;
  copy.frustumCulled = false;
  mesh.add(copy);
  return copy;
}

/** Return a flat triangle for every `stride`th vertex, from it to a point along its normal and back. */
function bristles(mesh, stride, modelSize) {
  const { attributes, morphAttributes, morphTargetsRelative } = mesh.geometry;
  const count = Math.ceil(attributes.position.count / stride);
  const length = (NORMAL_LENGTH * modelSize) / worldScale(mesh);

  function spread(values, tipOffsets) {
    const result = new THREE.BufferAttribute(new Float32Array(3 * count * values.itemSize), values.itemSize);
    for (let corner = 0; corner < 3 * count; corner++) {
      const vertex = Math.floor(corner / 3) * stride;
      for (let axis = 0; axis < values.itemSize; axis++) {
        const offset = tipOffsets && corner % 3 === 1 ? length * tipOffsets.getComponent(vertex, axis) : 0;
        result.setComponent(corner, axis, values.getComponent(vertex, axis) + offset);
      }
    }
    return result;
  }

  const geometry = new THREE.BufferGeometry().setAttribute("position", spread(attributes.position, attributes.normal));
  for (const name of mesh.isSkinnedMesh ? ["skinIndex", "skinWeight"] : []) {
    geometry.setAttribute(name, spread(attributes[name]));
  }
  if (morphAttributes.position) {
    geometry.morphAttributes.position = morphAttributes.position.map((offsets, target) =>
      spread(offsets, morphAttributes.normal?.[target]),
    );
    geometry.morphTargetsRelative = morphTargetsRelative;
  }
  return geometry;
}

/** Return how long a unit of the mesh's own space is in the world, at its first vertex. */
function worldScale(mesh) {
  const [from, to] = [new THREE.Vector3(), new THREE.Vector3(1, 1, 1).normalize()].map((point) =>
    mesh.localToWorld(mesh.isSkinnedMesh ? mesh.applyBoneTransform(0, point) : point),
  );
  return from.distanceTo(to) || 1;
}
