// The objects in the map, and the boxes by which places were recognised.

function matchFigure({from, to, to_loaded_map, loop, similarity, pairs}, src) {
  const frame = src ? element("div", Object.assign(element("img"), {src, alt: `Frame ${from}`})) : element("div");
  frame.className = src ? "" : "blank";
  const svg = addShape(frame, "svg", {});
  const percent = (fraction) => `${100 * fraction}%`;
  const outline = (kind, [left, top, right, bottom]) => addShape(svg, "rect",
    {class: kind, x: percent(left), y: percent(top), width: percent(right - left), height: percent(bottom - top)});
  for (const pair of pairs) {
    outline("then", pair.to);
    outline("now", pair.from);
    addShape(svg, "text", {x: percent(pair.from[0]), y: percent(pair.from[1]), dx: 3, dy: 12}, pair.class);
  }
  const earlier = `frame ${to}${to_loaded_map ? " of the loaded map" : ""}`;
  return element("figure", frame, element("figcaption",
    `${loop ? "Loop" : "Found"} at frame ${from}; dashed, ${earlier}. Similarity ${number(similarity, 2)}.`));
}

function showObjects({summary: {objects: things = [], object_matches: matches = []}, objects, map}) {
  if (!things.length && !matches.length) return byId("objectCard").remove();
  fillTable("things", ["Class", "Keyframes", "Best score", map.metric ? "Position (m)" : "Position"], things.map((thing) =>
    [thing.class, thing.keyframes, number(thing.score, 2), thing.position.map((x) => number(x, 2)).join(", ")]));
  byId("objectMatches").append(...matches.map((match, i) => matchFigure(match, objects.pictures[i])));
}
