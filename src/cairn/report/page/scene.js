// Shows a map and its path in the section that scene.html makes: once in the report, and again and again in the live view.

let viewer;
let adjusted = false;  // The reader has worked the controls, so a newer map leaves them as they are.

function connectControls(cloud, metric) {
  const form = byId("layers");
  const {cut, cutHeight, flipped, oblique, top} = form.elements;
  const layers = ["map", "path", "odometry", "loops", "objects"].map((name) => form.elements[name]);
  for (const box of layers) {
    box.parentElement.hidden = !viewer.world.getObjectByName(box.name);
    box.nextElementSibling.style.background = colourOf(box.name);
  }
  const up = () => (flipped.checked ? -1 : 1);
  const apply = () => {
    const height = +cut.value < +cut.max ? +cut.value : 1e9;
    const [low, high] = cloud.heights(up(), [0.02, 0.98]);
    cutHeight.value = height < 1e9 ? `${number(height, 1)}${metric ? " m" : ""}` : "off";
    viewer.setHeights(up(), low, Math.min(high, height + (height - low) / 3), height);
    for (const box of layers) viewer.show(box.name, box.checked);
    viewer.drawSoon();
  };
  const fitCut = () => {
    const off = cut.value === cut.max;
    const [low, high] = cloud.heights(up(), [0.01, 0.999]);
    Object.assign(cut, {min: Math.floor(low), max: Math.ceil(high) + 0.1});
    if (off) cut.value = cut.max;
  };
  const orient = () => {
    fitCut();
    cut.value = cloud.facing(-up()) > 0.1 ? 0.5 : cut.max;  // Ceilings would hide the rooms.
    apply();
    viewer.frame(viewer.elevation ?? 42);
  };
  form.oninput = (event) => {
    adjusted = true;
    (event.target === flipped ? orient : apply)();
  };
  oblique.onclick = () => viewer.frame(42);
  top.onclick = () => viewer.frame(89.9);
  form.hidden = false;
  if (adjusted || !viewer.elevation) {
    fitCut();
    apply();
    if (viewer.elevation) viewer.frame(viewer.elevation);
  } else {
    flipped.checked = cloud.facing(-1) > 0.1 + 2 * cloud.facing(1);  // The ground faces along -z.
    orient();
  }
}

/** Replaces what the view shows, and returns its caption. `points` is the buffer of a Cloud. */
function showView({map, path, odometry, loopEdges, objects}, points) {
  const cloud = new Cloud(points, map.step, map.heightStep, map.coloured);
  if (!cloud.count && !path.length) return "There is no map or path to show.";
  try {
    viewer ??= new Viewer(byId("view"), colourOf("scene"));
  } catch {
    return "The 3D view needs WebGL, which this browser does not offer.";
  }
  viewer.clear(map.centre);
  const overlap = map.coloured ? 1.5 : 1;  // Gaps would darken the colours.
  const spacing = map.voxel * (map.landmarks ? 0.5 : overlap * Math.sqrt(map.connected / cloud.count));
  if (cloud.count) viewer.addCloud("map", cloud, spacing, map.landmarks ? 2 : 1);
  if (odometry.length && loopEdges.length) viewer.addLines("odometry", odometry, colourOf("odometry"), 1.5);
  if (path.length) viewer.addLines("path", path, colourOf("path"), 2.5);
  if (loopEdges.length) {
    viewer.addLines("loops", loopEdges, colourOf("loops"), 2);
    viewer.addLines("loops", loopEdges.flat().map((end) => [end]), colourOf("loops"), 7);
  }
  if (objects?.places.length) viewer.addLines("objects", objects.places.map((at) => [at]), colourOf("objects"), 10);
  connectControls(cloud, map.metric);
  viewer.draw();

  const shown = map.shown < map.connected ? `${number(map.shown)} of ${number(map.connected)}` : number(map.shown);
  const kind = map.landmarks ? "landmarks" : `neural points at ${number(map.voxel, map.voxel < 0.1 ? 3 : 2)} m`;
  const colouring = map.coloured ? "as the camera saw them" : "coloured by height above the sensor";
  const apart = map.points - map.connected;
  return [
    cloud.count ? `${shown} ${kind}, ${colouring}.` : "The map is empty.",
    map.metric ? "" : "One camera cannot tell the scale, so lengths have no unit.",
    apart ? `${number(apart)} more lie in pieces that never joined this one.` : "",
    "Drag to turn, right-drag to move, scroll to zoom.",
  ].filter(Boolean).join(" ");
}
