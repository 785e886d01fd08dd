// Runs after a report's own scripts, works its controls, and replaces the page with what it saw, as JSON.
{
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const rows = (id) => [...byId(id).rows].map((row) => [...row.cells].map((cell) => cell.textContent).join("|"));
  const seen = {
    title: document.title,
    elements: texts("script, img").length,
    measures: texts("svg .title"),
    pictures: [...document.querySelectorAll("#restorations img")].map((image) => image.naturalWidth),
    blur: texts("#blurCounts"),
    things: texts("#things td"),
    matches: texts("#objectMatches figcaption, #objectMatches text"),
    boxes: [...document.querySelectorAll("#objectMatches rect")].map((box) => Math.round(box.getBBox().width)),
    figures: texts("#figures dd"),
    bands: ["lost", "degenerate"].map((kind) => texts(`svg rect.${kind}`).length),
    series: [...document.querySelectorAll("svg .series")].map((path) => path.getBBox().width > 100),
  };
  for (const id of ["input", "verdict", "caption"]) seen[id] = byId(id).textContent;
  for (const id of ["stages", "loops", "lost", "degenerate", "notes"]) seen[id] = rows(id);

  const chart = document.querySelector("svg");
  chart?.dispatchEvent(new PointerEvent("pointermove", {clientX: 9999}));
  seen.readout = byId("readout").textContent;

  // The pixels of the 3D view, counted by what their colour belongs to.
  const pixels = () => {
    const view = document.querySelector("canvas");
    const copy = new OffscreenCanvas(view.width, view.height).getContext("2d");
    copy.drawImage(view, 0, 0);
    const {data} = copy.getImageData(0, 0, view.width, view.height);
    const counts = {map: 0, scene: 0, path: 0, odometry: 0, loops: 0, objects: 0};
    const names = new Map(Object.keys(counts).map((name) => [parseInt(colourOf(name).slice(1), 16), name]));
    for (let i = 0; i < data.length; i += 4) ++counts[names.get((data[i] << 16) | (data[i + 1] << 8) | data[i + 2]) ?? "map"];
    counts.green = 0;
    for (let i = 0; i < data.length; i += 4) counts.green += data[i + 1] > 200 && data[i] + data[i + 2] < 20;
    return counts;
  };

  if (document.querySelector("canvas")) {
    Viewer.prototype.drawSoon = Viewer.prototype.draw;  // The page is read before any later frame.
    const controls = byId("layers").elements;
    const change = (control, values) => {
      Object.assign(control, values).dispatchEvent(new Event("input", {bubbles: true}));
      return pixels();
    };
    Object.assign(seen, {cut: controls.cutHeight.value, flipped: controls.flipped.checked, drawn: pixels()});
    seen.withoutPath = change(controls.path, {checked: false});
    for (const name of ["odometry", "loops"]) controls[name].checked = false;
    seen.cutAll = change(controls.cut, {value: controls.cut.min});
  }
  const escaped = (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`;
  document.documentElement.textContent = `SEEN ${JSON.stringify(seen).replace(/[<>&]/g, escaped)}\n`;
}
