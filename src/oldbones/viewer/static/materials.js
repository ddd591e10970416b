// Materials as `oldbones render` draws them, and their animation, which three.js's loader skips.

import * as THREE from "oldbones/three.js";

const KEPT = ["color", "emissive", "map", "opacity", "transparent", "alphaTest", "depthWrite", "side", "vertexColors"];

/** Return a material without highlights, which none of the old formats' conversions has. */
export function matt(material) {
  if (material.isMeshBasicMaterial) return material;
  return new THREE.MeshLambertMaterial(Object.fromEntries(KEPT.map((name) => [name, material[name]])));
}

/** By the last word of a KHR_animation_pointer: how to read and write that property. */
const PROPERTIES = {
  baseColorFactor: {
    get: (material) => [...material.color.toArray(), material.opacity],
    set: (material, values) => {
      material.color.fromArray(values);
      material.opacity = values[3];
    },
  },
  offset: {
    get: (material) => material.map?.offset.toArray(),
    set: (material, values) => material.map?.offset.fromArray(values),
  },
  scale: {
    get: (material) => material.map?.repeat.toArray(),
    set: (material, values) => material.map?.repeat.fromArray(values),
  },
};

/** Return `{duration, apply(seconds), restore()}` for each channel of a glTF animation that changes a material. */
export function materialTracks(parser, { channels, samplers }, meshes) {
  const tracks = channels.map(async ({ target, sampler }) => {
    const pointer = target.extensions?.KHR_animation_pointer?.pointer ?? "";
    const [, index, word] = /^\/materials\/(\d+)\/.*\/(\w+)$/.exec(pointer) ?? [];
    const materials = meshes.filter((mesh) => mesh.userData.materialIndex === Number(index)).map((m) => m.material);
    if (!PROPERTIES[word] || !materials.length) return [];

    const { input, output, interpolation } = samplers[sampler];
    const [times, values] = await Promise.all([input, output].map((at) => parser.getDependency("accessor", at)));
    const mode = interpolation === "STEP" ? THREE.InterpolateDiscrete : THREE.InterpolateLinear;
    const curve = new THREE.VectorKeyframeTrack(word, times.array, values.array, mode).createInterpolant();
    const rest = PROPERTIES[word].get(materials[0]);
    const set = (now) => materials.forEach((material) => PROPERTIES[word].set(material, now));
    return { duration: times.array.at(-1), apply: (seconds) => set(curve.evaluate(seconds)), restore: () => set(rest) };
  });
  return Promise.all(tracks).then((found) => found.flat());
}
