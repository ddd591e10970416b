// A bead on each joint, and a spindle from its parent to it.

import * as THREE from "oldbones/three.js";

const UP = new THREE.Vector3(0, 1, 0);

export class Skeleton extends THREE.Group {
  /** The joint whose bead is enlarged. */
  marked = null;

  constructor(joints, modelSize, { boneColour, boneRadius, beadRadius }) {
    super();
    const known = new Set(joints);
    this.joints = joints;
    this.hanging = joints.filter((joint) => known.has(joint.parent));
    this.boneRadius = boneRadius * modelSize;
    this.beadRadius = beadRadius * modelSize;
    this.bones = copies(spindle(), new THREE.Color(...boneColour), this.hanging.length);
    this.beads = copies(new THREE.OctahedronGeometry(), new THREE.Color("white"), joints.length);
    this.add(this.bones, this.beads);
  }

  /** Follow the model's pose. */
  update() {
    const matrix = new THREE.Matrix4();
    this.joints.forEach((joint, index) => {
      const radius = this.beadRadius * (joint === this.marked ? 2.2 : 1);
      this.beads.setMatrixAt(index, matrix.makeScale(radius, radius, radius).copyPosition(joint.matrixWorld));
    });
    this.hanging.forEach((joint, index) => {
      const tail = new THREE.Vector3().setFromMatrixPosition(joint.parent.matrixWorld);
      const along = new THREE.Vector3().setFromMatrixPosition(joint.matrixWorld).sub(tail);
      const radius = Math.min(along.length() / 8, this.boneRadius);
      const scale = new THREE.Vector3(radius, along.length(), radius);
      const turn = new THREE.Quaternion().setFromUnitVectors(UP, along.normalize());
      this.bones.setMatrixAt(index, matrix.compose(tail, turn, scale));
    });
    this.beads.instanceMatrix.needsUpdate = this.bones.instanceMatrix.needsUpdate = true;
  }

  dispose() {
    this.removeFromParent();
    for (const mesh of this.children) for (const part of [mesh.geometry, mesh.material, mesh]) part.dispose();
  }
}

function copies(geometry, color, count) {
  const emissive = color.clone().multiplyScalar(0.25);
  const material = new THREE.MeshLambertMaterial({ color, emissive, flatShading: true });
  const mesh = new THREE.InstancedMesh(geometry, material, count);
  mesh.frustumCulled = false;
  return mesh;
}

/** An octahedron from the origin to (0, 1, 0), widest a fifth of the way along. */
function spindle() {
  const geometry = new THREE.OctahedronGeometry();
  const { position } = geometry.attributes;
  for (let corner = 0; corner < position.count; corner++) {
    position.setY(corner, [0, 0.2, 1][Math.round(position.getY(corner)) + 1]);
  }
  return geometry;
}
