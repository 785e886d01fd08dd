// A 3D view of points and lines, with z up. It knows nothing of the page around it.

const POINT_VERTEX_SHADER = `
  attribute float height;
  #ifdef COLOURED
  attribute vec3 measured;
  #endif
  uniform float heightStep, cut, diameter, smallest, up;
  uniform vec2 heightRange;
  varying vec3 colour;
  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    float metres = up * height * heightStep;
    float level = clamp((metres - heightRange.x) / (heightRange.y - heightRange.x), 0.0, 1.0);
    vec3 tint = mix(mix(vec3(0.17, 0.29, 0.50), vec3(0.25, 0.70, 0.78), smoothstep(0.0, 0.55, level)),
                    vec3(0.92, 0.97, 0.93), smoothstep(0.45, 1.0, level));
    float lit = abs(dot(normalize(normalMatrix * normal), vec3(-0.45, 0.6, 0.66)));
    #ifdef COLOURED
    colour = measured * (0.9 + 0.1 * lit);
    #else
    colour = tint * (0.45 + 0.65 * lit);
    #endif
    gl_PointSize = clamp(diameter * projectionMatrix[1][1] / -seen.z, smallest, 12.0);
    gl_Position = metres > cut ? vec4(2.0, 2.0, 2.0, 1.0) : projectionMatrix * seen;
  }`;

const POINT_FRAGMENT_SHADER = `
  varying vec3 colour;
  void main() {
    if (length(gl_PointCoord - 0.5) > 0.6) discard;
    gl_FragColor = vec4(colour, 1.0);
  }`;

/**
 * Points in the layout of ShownPoint, in map_sample.h, and then, if `coloured`, three bytes of sRGB for each.
 * `step` and `heightStep` are lengths.
 */
class Cloud {
  constructor(buffer, step, heightStep, coloured) {
    const count = buffer.byteLength / (coloured ? 15 : 12);
    Object.assign(this, {step, heightStep, count});
    this.shorts = new Int16Array(buffer, 0, 6 * count);
    this.bytes = new Int8Array(buffer, 0, 12 * count);
    this.colours = coloured ? new Uint8Array(buffer, 12 * count) : null;
  }

  /** A few thousand values of `read(i)`, sorted. */
  sorted(read) {
    const length = Math.min(this.count, 5000);
    return Float32Array.from({length}, (_, i) => read(Math.floor((i * this.count) / length))).sort();
  }

  quantiles(read, shares) {
    const values = this.sorted(read);
    return shares.map((share) => values[Math.floor(share * (values.length - 1))] ?? 0);
  }

  /** Of the height above the sensor, where `up` is the sign of z that points up. */
  heights(up, shares) {
    return this.quantiles((i) => up * this.shorts[6 * i + 3] * this.heightStep, shares);
  }

  /** Leaves out stray points, which would make everything else small. */
  bounds() {
    const ranges = [0, 1, 2].map((axis) => this.quantiles((i) => this.shorts[6 * i + axis] * this.step, [0.02, 0.98]));
    return new THREE.Box3(...[0, 1].map((end) => new THREE.Vector3(...ranges.map((range) => range[end]))));
  }

  /** The share of the points on level surfaces that face along `sign` times z. */
  facing(sign) {
    const cosines = this.sorted((i) => (sign * this.bytes[12 * i + 10]) / 127);
    return cosines.filter((cosine) => cosine > 0.8).length / Math.max(cosines.length, 1);
  }
}

class Viewer {
  /** Throws where there is no WebGL. */
  constructor(container, background) {
    this.renderer = new THREE.WebGLRenderer({antialias: true, preserveDrawingBuffer: true});
    this.renderer.setClearColor(background);
    this.renderer.setPixelRatio(window.devicePixelRatio);
    this.canvas = this.renderer.domElement;
    container.prepend(this.canvas);

    this.world = new THREE.Scene();
    this.bounds = new THREE.Box3();
    this.spacing = 0;
    this.elevation = 42;  // Of the view that fits everything; null once the reader has moved the camera.
    this.uniforms = {
      heightStep: {value: 1},
      heightRange: {value: new THREE.Vector2()},
      cut: {value: 1e9},
      diameter: {value: 1},
      smallest: {value: 1},
      up: {value: 1},
    };
    this.camera = new THREE.PerspectiveCamera(35);
    this.camera.up.set(0, 0, 1);
    this.controls = new THREE.OrbitControls(this.camera, this.canvas);
    this.controls.addEventListener("change", () => this.drawSoon());
    this.controls.addEventListener("start", () => (this.elevation = null));
    new ResizeObserver(() => this.drawSoon()).observe(this.canvas);
  }

  /** Removes all layers. The next ones are measured from `centre`, and the camera keeps its place in the map. */
  clear(centre) {
    for (const layer of [...this.world.children]) {
      this.world.remove(layer);
      layer.geometry.dispose();
      layer.material.dispose();
    }
    this.bounds.makeEmpty();
    const origin = new THREE.Vector3(...centre);
    const shift = (this.origin ?? origin).clone().sub(origin).applyEuler(this.world.rotation);
    this.camera.position.add(shift);
    this.controls.target.add(shift);
    this.origin = origin;
  }

  /** `spacing` is the usual distance between the points, and `smallest` their least size in pixels. */
  addCloud(name, cloud, spacing, smallest) {
    const shorts = new THREE.InterleavedBuffer(cloud.shorts, 6);
    const bytes = new THREE.InterleavedBuffer(cloud.bytes, 12);
    const geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.InterleavedBufferAttribute(shorts, 3, 0))
      .setAttribute("height", new THREE.InterleavedBufferAttribute(shorts, 1, 3))
      .setAttribute("normal", new THREE.InterleavedBufferAttribute(bytes, 3, 8, true));
    if (cloud.colours) geometry.setAttribute("measured", new THREE.BufferAttribute(cloud.colours, 3, true));
    // Without a sphere, three.js would compute one as if the positions were not interleaved.
    geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(), 65536);
    const shaders = {vertexShader: POINT_VERTEX_SHADER, fragmentShader: POINT_FRAGMENT_SHADER, defines: {COLOURED: !!cloud.colours}};
    const points = new THREE.Points(geometry, new THREE.ShaderMaterial({uniforms: this.uniforms, ...shaders}));
    points.scale.setScalar(cloud.step);
    this.world.add(Object.assign(points, {name}));
    this.uniforms.heightStep.value = cloud.heightStep;
    this.uniforms.smallest.value = smallest;
    this.spacing = spacing;
    this.bounds.union(cloud.bounds());
  }

  /** Each line is a list of [x, y, z]. They are drawn over the map and over earlier lines; `width` is in pixels. */
  addLines(name, lines, color, width) {
    // The tiny shift lets a line of no length show as a dot.
    const ends = lines.flatMap((line) => line.flatMap(([x, y, z], i) => [...line[Math.max(i - 1, 0)], x + 1e-3, y, z]));
    const geometry = new THREE.LineSegmentsGeometry().setPositions(ends);
    const material = new THREE.LineMaterial({color, linewidth: width, depthTest: false, side: THREE.DoubleSide});
    const renderOrder = this.world.children.length + 1;
    this.world.add(Object.assign(new THREE.LineSegments2(geometry, material), {name, renderOrder}));
    this.bounds.union(geometry.boundingBox);
  }

  show(name, visible) {
    for (const layer of this.world.children) if (layer.name === name) layer.visible = visible;
  }

  /** `up` is the sign of z that points up. The colours span `low` to `high`, and what is above `cut` is hidden. */
  setHeights(up, low, high, cut) {
    this.world.rotation.x = up < 0 ? Math.PI : 0;
    this.uniforms.up.value = up;
    this.uniforms.heightRange.value.set(low, Math.max(high, low + 0.1));
    this.uniforms.cut.value = cut;
  }

  /** Fits everything in view, with its long side across, from `elevation` degrees above the horizon. */
  frame(elevation) {
    this.elevation = elevation;
    this.world.updateMatrixWorld();
    const box = this.bounds.clone().applyMatrix4(this.world.matrixWorld);
    const size = box.getSize(new THREE.Vector3());
    const azimuth = (size.x >= size.y ? 0 : Math.PI / 2) + (elevation < 80 ? 0.3 : 0);
    const tilt = new THREE.Euler(THREE.Math.degToRad(90 - elevation), 0, azimuth, "ZYX");
    const [right, top, back] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map((v) => new THREE.Vector3(...v).applyEuler(tilt));
    const extent = ({x, y, z}) => (Math.abs(x) * size.x + Math.abs(y) * size.y + Math.abs(z) * size.z) / 2;
    const half = Math.max(extent(top), (extent(right) * this.canvas.clientHeight) / this.canvas.clientWidth, 1);
    const distance = half / Math.tan(THREE.Math.degToRad(this.camera.fov / 2)) + extent(back) / 2;
    box.getCenter(this.controls.target);
    this.camera.position.copy(this.controls.target).addScaledVector(back, distance);
    this.controls.update();
  }

  drawSoon() {
    this.request ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.request);
    this.request = 0;
    const {clientWidth: width, clientHeight: height} = this.canvas;
    if (!this.renderer.getSize(new THREE.Vector2()).equals({x: width, y: height})) this.renderer.setSize(width, height, false);
    const distance = this.camera.position.distanceTo(this.controls.target);
    const far = 2 * (distance + this.bounds.getSize(new THREE.Vector3()).length());
    Object.assign(this.camera, {aspect: width / height, near: distance / 100, far}).updateProjectionMatrix();
    this.uniforms.diameter.value = 0.55 * this.spacing * this.canvas.height;
    for (const layer of this.world.children) layer.material.resolution?.set(width, height);
    this.renderer.render(this.world, this.camera);
  }
}
