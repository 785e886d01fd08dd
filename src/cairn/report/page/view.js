// Follows a job through the server in view/view_server.cpp, and gives way to the report at its end.

const POLL_MS = 250;

const shown = {number: 0, scene: null};

function showVerdict(text, kind) {
  Object.assign(byId("verdict"), {textContent: text, className: kind});
}

function showStatus({input, frames, total, tracked, lost, rate}) {
  document.title = `Cairn: ${input}`;
  byId("input").textContent = input;
  if (!frames) showVerdict("Waiting for frames", "partial");
  else showVerdict(lost ? `Lost: ${lost}` : "Tracking", lost ? "failed" : "");
  const {map, metres} = shown.scene ?? {};
  showFigures({
    "Frames": total ? `${number(frames)} / ${number(total)}` : number(frames),
    "Tracked": number(tracked),
    "Path": map ? pathLength(map, metres) : "–",
    "Frames a second": number(rate, 1),
  });
}

function showScene(buffer) {
  const end = new Uint8Array(buffer).indexOf("\n".charCodeAt(0));
  const scene = JSON.parse(new TextDecoder().decode(buffer.slice(0, end)));
  byId("caption").textContent = `A sample of the map so far. ${showView(scene, buffer.slice(end + 1))}`;
  if (viewer && scene.path.length) {
    viewer.addLines("sensor", [scene.path.at(-1).slice(-1)], colourOf("text"), 10);
    viewer.drawSoon();
  }
  return scene;
}

async function follow() {
  let status;
  let buffer;
  try {
    status = await (await fetch("status")).json();
    if (status.finished) return location.replace("report.html");
    // A hidden tab asks for no maps, which saves the job the work of making them.
    const response = document.hidden ? null : await fetch(`scene?after=${shown.number}`);
    if (response?.status === 200) {
      buffer = await response.arrayBuffer();
      shown.number = +response.headers.get("Scene-Number");
    }
  } catch {
    return showVerdict("The job has ended", "partial");
  }
  if (buffer) shown.scene = showScene(buffer);
  showStatus(status);
  setTimeout(follow, POLL_MS);
}

follow();
