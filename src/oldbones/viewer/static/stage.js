// The canvas: its camera, lights and floor. They are those of `oldbones render`, whose values the page is given.

import * as THREE from "oldbones/three.js";

const FILL = 0.88; // of the canvas's width or height, by a framed model
const FLOOR_LINES = 12; // on each side of the middle

export class Stage {
  /** Whether the canvas no longer shows the truth. Nothing is drawn while a model rests. */
  stale = true;
  /** Whether the user has placed the camera, which is then left alone. */
  moved = false;
  scene = new THREE.Scene();
  /** What is drawn over the model. */
  overlay = new THREE.Scene();
  floor = floorGrid();
  #outline = [];

  constructor(canvas, studio) {
    this.studio = studio;
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.autoClear = false;
    this.renderer.setClearColor(studio.background);
    this.camera = new THREE.PerspectiveCamera(studio.fieldOfView);
    this.controls = new THREE.OrbitControls(this.camera, canvas);
    this.controls.addEventListener("start", () => (this.moved = true));
    this.controls.addEventListener("change", () => (this.stale = true));
    this.rigs = [lights(studio), lights(studio)];
    this.scene.add(this.rigs[0], this.floor);
    this.overlay.add(this.rigs[1]);
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(canvas);
  }

  /** Take the points that a model passes through. Lay the floor under them, and frame them unless `moved`. */
  hold(outline) {
    this.#outline = outline;
    const box = new THREE.Box3().setFromPoints(outline);
    this.middle = box.getCenter(new THREE.Vector3());
    this.size = box.getSize(new THREE.Vector3()).length() || 1;
    this.floor.position.copy(this.middle).setY(box.min.y - this.size / 1000);
    this.floor.scale.setScalar(this.size * 0.6);
    this.controls.minDistance = this.size / 50;
    this.controls.maxDistance = this.size * 50;
    if (!this.moved) this.reset();
    this.stale = true;
  }

  /** Look at the middle of the outline, from just so far that all of it shows. */
  reset() {
    this.moved = false;
    if (!this.#outline.length) return;
    const [around, above] = this.studio.view.map((degrees) => (degrees * Math.PI) / 180);
    const backwards = new THREE.Vector3().setFromSphericalCoords(1, Math.PI / 2 - above, around);
    const right = new THREE.Vector3(Math.cos(around), 0, -Math.sin(around));
    const up = backwards.clone().cross(right);
    const tangent = FILL * Math.tan((this.camera.fov * Math.PI) / 360);
    const distance = this.#outline.reduce((most, point) => {
      const offset = point.clone().sub(this.middle);
      const spread = Math.max(Math.abs(offset.dot(up)), Math.abs(offset.dot(right)) / this.camera.aspect);
      return Math.max(most, offset.dot(backwards) + spread / tangent);
    }, this.size);
    this.controls.target.copy(this.middle);
    this.camera.position.copy(this.middle).addScaledVector(backwards, distance);
    this.controls.update();
  }

  orbit(left, up) {
    this.moved = true;
    this.controls.rotateLeft(left);
    this.controls.rotateUp(up);
  }

  zoom(factor) {
    this.moved = true;
    this.controls.dollyIn(1 / factor);
  }

  draw() {
    const { camera, renderer } = this;
    const distance = this.controls.getDistance() || 1;
    camera.near = distance / 50;
    camera.far = distance * 50 + (this.size ?? 0);
    camera.updateProjectionMatrix();
    for (const rig of this.rigs) rig.quaternion.copy(camera.quaternion);
    renderer.clear();
    renderer.render(this.scene, camera);
    renderer.clearDepth();
    renderer.render(this.overlay, camera);
    this.stale = false;
  }

  #resize() {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    if (!clientWidth || !clientHeight) return;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.camera.aspect = clientWidth / clientHeight;
    if (!this.moved) this.reset();
    this.draw();
  }
}

/** Lights at the origin, to be turned with the camera. three.js divides matt light by π. */
function lights({ sky, ground, lamps }) {
  const rig = new THREE.Group();
  rig.add(new THREE.HemisphereLight(new THREE.Color(...sky), new THREE.Color(...ground), Math.PI));
  for (const [direction, colour] of lamps) {
    const lamp = new THREE.DirectionalLight(new THREE.Color(...colour), Math.PI);
    lamp.position.set(...direction);
    rig.add(lamp);
  }
  return rig;
}

/** A grid that fades out towards the unit circle. */
function floorGrid() {
  const steps = Array.from({ length: 2 * FLOOR_LINES + 1 }, (_, index) => index / FLOOR_LINES - 1);
  const ends = steps.flatMap((a) =>
    steps.slice(1).flatMap((b, index) => [[a, steps[index]], [a, b], [steps[index], a], [b, a]]),
  );
  const positions = ends.flatMap(([x, z]) => [x, 0, z]);
  const colours = ends.flatMap(([x, z]) => [0.6, 0.7, 0.9, 0.22 * Math.max(1 - Math.hypot(x, z), 0)]);
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(new Float32Array(positions), 3))
    .setAttribute("color", new THREE.BufferAttribute(new Float32Array(colours), 4));
  const material = new THREE.LineBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false });
  return new THREE.LineSegments(geometry, material);
}
