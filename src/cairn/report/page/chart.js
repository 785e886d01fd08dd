// Charts of measures over a run's frames, stacked in one SVG with a shared axis and cursor.

function addShape(parent, tag, attributes, text = "") {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return shape;
}

/** The least of 1, 2 or 5 times a power of ten that is at least `value`. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value * (1 - 1e-9));
}

/**
 * `measures` are {title, key, scale, unit}: each plots `scale * step[key]`, with gaps at null.
 * `bands` are {kind, first, last} and `marks` are frames. `onPoint` gets the step under the pointer, or null.
 */
function drawCharts(container, {steps, lastFrame}, measures, bands, marks, onPoint) {
  const [left, right, titleHeight, plotHeight] = [44, container.clientWidth - 12, 30, 68];
  const bottom = measures.length * (titleHeight + plotHeight);
  const firstFrame = steps[0].frame;
  const frames = lastFrame - firstFrame + 1;
  const x = (frame) => left + ((frame - firstFrame + 0.5) / frames) * (right - left);
  container.replaceChildren();
  const svg = addShape(container, "svg", {height: bottom + 20, role: "img", "aria-label": "Tracking by frame"});

  measures.forEach(({title, key, scale, unit}, row) => {
    const base = (row + 1) * (titleHeight + plotHeight);
    const top = base - plotHeight;
    const most = 2 * roundUp(Math.max(...steps.map((step) => step[key] * scale)) / 2 || 0.5);
    const y = (value) => base - (value / most) * plotHeight;
    addShape(svg, "text", {class: "title", x: left, y: top - 8}, `${title}, ${unit}`);
    for (const tick of [0, most / 2, most]) {
      addShape(svg, "path", {class: "grid", d: `M${left} ${y(tick)}H${right}`});
      addShape(svg, "text", {x: left - 8, y: y(tick) + 4, "text-anchor": "end"}, +tick.toPrecision(3));
    }
    for (const {kind, first, last} of bands) {
      const width = Math.max(x(last + 1) - x(first), 1.5);
      addShape(svg, "rect", {class: kind, x: x(first - 0.5), y: top, width, height: plotHeight});
    }
    addShape(svg, "path", {class: "loop", d: marks.map((frame) => `M${x(frame)} ${base}v-8`).join("")});
    const pen = (step, i) => `${i > 0 && steps[i - 1][key] !== null ? "L" : "M"}${x(step.frame)} ${y(step[key] * scale)}h0`;
    addShape(svg, "path", {class: "series", d: steps.map((step, i) => (step[key] === null ? "" : pen(step, i))).join("")});
  });

  const spacing = Math.max(roundUp((frames * 70) / Math.max(right - left, 70)), 1);
  for (let frame = Math.ceil(firstFrame / spacing) * spacing; frame <= lastFrame; frame += spacing) {
    addShape(svg, "text", {x: x(frame), y: bottom + 16, "text-anchor": "middle"}, frame);
  }
  addShape(svg, "text", {x: 0, y: bottom + 16}, "frame");

  const cursor = addShape(svg, "path", {class: "cursor"});
  const point = (step) => {
    cursor.setAttribute("d", step ? `M${x(step.frame)} ${titleHeight}V${bottom}` : "");
    onPoint(step);
  };
  svg.onpointerleave = () => point(null);
  svg.onpointermove = (event) => {
    const pointer = event.clientX - svg.getBoundingClientRect().left;
    const miss = (step) => Math.abs(x(step.frame) - pointer);
    point(steps.reduce((best, step) => (miss(step) < miss(best) ? step : best)));
  };
  point(null);
}
