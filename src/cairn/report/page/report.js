// Fills the page from the data that report.cpp embeds. Text from the run only ever enters as text nodes.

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
    "Path": pathLength(map, metres),
    "Loops": number(summary.loops.length),
    [map.landmarks ? "Landmarks" : "Neural points"]: number(map.points),
    "Run time": `${number(seconds, 1)} s`,
    "Per frame": processed ? `${number((1000 * seconds) / processed, 1)} ms` : "–",
    "Peak memory": `${number(summary.peak_memory_mb)} MB`,
  };
  showFigures(figures);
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

function readPoints() {
  const text = atob(byId("points").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

const run = JSON.parse(byId("run").textContent);
showHeadline(run);
showTables(run.summary);
showCharts(run);
showBlur(run);
showObjects(run);
byId("caption").textContent = showView(run, readPoints());
