// What the report and the live view both build their pages with.

const byId = (id) => document.getElementById(id);
const colourOf = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const number = (value, digits = 0) =>
  value === null ? "–" : value.toLocaleString("en", {minimumFractionDigits: digits, maximumFractionDigits: digits});
const pathLength = (map, metres) =>
  !map.metric ? "Scale unknown" : metres >= 1000 ? `${number(metres / 1000, 2)} km` : `${number(metres, 1)} m`;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function showFigures(figures) {
  const tile = ([name, value]) => element("div", element("dt", name), element("dd", value));
  byId("figures").replaceChildren(...Object.entries(figures).map(tile));
}
