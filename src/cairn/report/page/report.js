// Fills the page from the data that report.cpp embeds. Text from the run only ever enters as text nodes.

const byId = (id) => document.getElementById(id);
const colourOf = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const number = (value, digits = 0) =>
  value === null ? "–" : value.toLocaleString("en", {minimumFractionDigits: digits, maximumFractionDigits: digits});

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function fillTable(id, headings, rows) {
  const row = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  const body = byId(id).createTBody();
  if (!rows.length || headings.length) body.append(row("th", rows.length ? headings : ["None"]));
  for (const cells of rows) body.append(row("td", cells));
}

function showHeadline({summary, metres, map}) {
  const {input, frames, processed, tracked, seconds} = summary;
  document.title += `: ${input}`;
  byId("input").textContent = input;
  const shortfalls = [[processed - tracked, "lost"], [frames - processed, "not processed"]].filter(([count]) => count > 0);
  const verdict = shortfalls.map(([count, what]) => `${number(count)} ${count > 1 ? "frames" : "frame"} ${what}`);
  byId("verdict").textContent = tracked ? verdict.join(", ") || "Tracked throughout" : "Nothing was tracked";
  byId("verdict").className = !tracked || 2 * tracked < frames ? "failed" : verdict.length ? "partial" : "";

  const figures = {
    "Frames tracked": `${number(tracked)} / ${number(frames)}`,
    "Path": !map.metric ? "Scale unknown" : metres >= 1000 ? `${number(metres / 1000, 2)} km` : `${number(metres, 1)} m`,
    "Loops": number(summary.loops.length),
    [map.landmarks ? "Landmarks" : "Neural points"]: number(map.points),
    "Run time": `${number(seconds, 1)} s`,
    "Per frame": processed ? `${number((1000 * seconds) / processed, 1)} ms` : "–",
    "Peak memory": `${number(summary.peak_memory_mb)} MB`,
  };
  for (const [name, value] of Object.entries(figures)) {
    byId("figures").append(element("div", element("dt", name), element("dd", value)));
  }
}

function showTables(summary) {
  const stages = Object.entries(summary.stage_seconds);
  const longest = Math.max(...stages.map(([, seconds]) => seconds));
  fillTable("stages", ["Stage", "Seconds", "ms a frame", ""], stages.map(([name, seconds]) => {
    const bar = Object.assign(element("div"), {className: "bar", style: `width: ${(100 * seconds) / longest || 0}%`});
    return [name, number(seconds, 2), number(summary.processed ? (1000 * seconds) / summary.processed : null, 1), bar];
  }));
  fillTable("loops", ["From frame", "To frame", "Found by"], summary.loops.map((loop) =>
    [loop.from, loop.to_loaded_map ? `${loop.to} of the loaded map` : loop.to, loop.detector]));
  for (const kind of ["lost", "degenerate"]) {
    fillTable(kind, ["Frames", "Reason"], summary[kind].map(({first, last, reason}) =>
      [first === last ? first : `${first}–${last}`, reason]));
  }
  fillTable("notes", [], summary.notes.map((note) => [note]));
}

function showCharts({summary, chart, map}) {
  if (!chart.steps.length) {
    byId("readout").textContent = "No frames were processed.";
    return;
  }
  const measures = [
    {title: map.camera ? "Share of the expected landmarks found" : "Share of the scan on the map", key: "overlap", scale: 100, unit: "%"},
    map.camera
      ? {title: "Reprojection error (RMS)", key: "rms", scale: 1, unit: "px"}
      : {title: "Distance to the map (RMS)", key: "rms", scale: 100, unit: "cm"},
    ...(chart.steps.some((step) => step.sharpness !== null) ? [
      {title: "Blur score (higher is sharper)", key: "sharpness", scale: 1, unit: "points"},
      {title: "Length of the motion blur", key: "smear", scale: 1, unit: "px"},
    ] : []),
    {title: "Time spent", key: "seconds", scale: 1000, unit: "ms"},
  ];
  const bands = ["degenerate", "lost"].flatMap((kind) => summary[kind].map((stretch) => ({kind, ...stretch})));
  const idle = chart.stride > 1 ? `Each step shows the worst of ${chart.stride} frames.` : "Point at a frame for its values.";
  const describe = (step) => [
    `Frame ${step.frame} at ${number(step.time, 1)} s`,
    ...measures.map(({key, scale, unit}) => (step[key] === null ? "–" : `${number(step[key] * scale, 1)} ${unit}`)),
  ].join(" · ");
  const draw = () => drawCharts(byId("charts"), chart, measures, bands, summary.loops.map((loop) => loop.from),
    (step) => (byId("readout").textContent = step ? describe(step) : idle));
  window.addEventListener("resize", draw);
  draw();
}

function showBlur({summary, restorations}) {
  if (!summary.blurred && !summary.restored) return byId("blur").remove();
  byId("blurCounts").textContent =
    `Frames that scored as blurred: ${number(summary.blurred)}. Restored, as they then tracked better: ${number(summary.restored)}.`;
  const picture = (src, alt) => element("figure", Object.assign(element("img"), {src, alt}), element("figcaption", alt));
  for (const {frame, before, after} of restorations) {
    byId("restorations").append(element("div", picture(before, `Middle of frame ${frame}`), picture(after, "Restored")));
  }
}

function readCloud({step, heightStep, coloured}) {
  const text = atob(byId("points").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Cloud(bytes.buffer, step, heightStep, coloured);
}

function connectControls(viewer, cloud, metric) {
  const form = byId("layers");
  const {cut, cutHeight, flipped, oblique, top} = form.elements;
  const layers = ["map", "path", "odometry", "loops"].map((name) => form.elements[name]);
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
  const orient = () => {
    const [low, high] = cloud.heights(up(), [0.01, 0.999]);
    Object.assign(cut, {min: Math.floor(low), max: Math.ceil(high) + 0.1});
    cut.value = cloud.facing(-up()) > 0.1 ? 0.5 : cut.max;  // Ceilings would hide the rooms.
    apply();
    viewer.frame(42);
  };
  form.oninput = (event) => (event.target === flipped ? orient() : apply());
  oblique.onclick = () => viewer.frame(42);
  top.onclick = () => viewer.frame(89.9);
  flipped.checked = cloud.facing(-1) > 0.1 + 2 * cloud.facing(1);  // The ground faces along -z.
  form.hidden = false;
  orient();
}

/** Returns the view's caption. */
function showView({map, path, odometry, loopEdges}) {
  const cloud = readCloud(map);
  if (!cloud.count && !path.length) return "There is no map or path to show.";
  let viewer;
  try {
    viewer = new Viewer(byId("view"), colourOf("scene"));
  } catch {
    return "The 3D view needs WebGL, which this browser does not offer.";
  }
  const overlap = map.coloured ? 1.5 : 1;  // Gaps would darken the colours.
  const spacing = map.voxel * (map.landmarks ? 0.5 : overlap * Math.sqrt(map.connected / cloud.count));
  if (cloud.count) viewer.addCloud("map", cloud, spacing, map.landmarks ? 2 : 1);
  if (odometry.length && loopEdges.length) viewer.addLines("odometry", odometry, colourOf("odometry"), 1.5);
  if (path.length) viewer.addLines("path", path, colourOf("path"), 2.5);
  if (loopEdges.length) {
    viewer.addLines("loops", loopEdges, colourOf("loops"), 2);
    viewer.addLines("loops", loopEdges.flat().map((end) => [end]), colourOf("loops"), 7);
  }
  connectControls(viewer, cloud, map.metric);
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

const run = JSON.parse(byId("run").textContent);
showHeadline(run);
showTables(run.summary);
showCharts(run);
showBlur(run);
byId("caption").textContent = showView(run);
