// Draws the flame graph from the data that flame.c writes. Callers are above what they call.

const ROW_PIXELS = 22;
const NARROWEST_SHARE = 0.002;
const LEAST_USER_LINES = 4; // with fewer, a library runs the loop, and its frames tell most
const SCALES = {
  time: ["ns", "us", "ms", "s"],
  bytes: ["B", "kB", "MB", "GB", "TB"],
  count: [""],
};

function amount(value, unit) {
  const names = SCALES[unit];
  const power = Math.min(names.length - 1, Math.floor(Math.log10(Math.max(value, 1)) / 3));
  const digits = unit === "count" ? {} : { maximumSignificantDigits: 3 };
  return `${(value / 1000 ** power).toLocaleString("en", digits)} ${names[power]}`.trim();
}

// A hidden frame's weight and callees go to its caller. Calls that then look alike are merged.
function buildTree(calls, frames, weight, hidden) {
  const root = { frame: null, parent: null, children: new Map(), total: 0 };
  const nodes = [];
  for (const [caller, index, ...weights] of calls) {
    let node = nodes[caller] ?? root;
    const frame = frames[index];
    if (nodes.length > 0 && !hidden.includes(frame.className)) {
      if (!node.children.has(frame)) {
        node.children.set(frame, { frame, parent: node, children: new Map(), total: 0 });
      }
      node = node.children.get(frame);
    }
    nodes.push(node);
    for (let above = node; above; above = above.parent) above.total += weights[weight];
  }
  return root;
}

function setUpFlameGraph(figure) {
  const calls = JSON.parse(figure.dataset.calls);
  const frames = [...figure.querySelectorAll("li")];
  const [width, search, hide] = figure.querySelectorAll("select, input");
  const canvas = figure.querySelector(".flames");
  const status = figure.querySelector("[role=status]");
  const userLines = frames.filter((frame) => frame.className === "user").length;
  let root, zoomed, focused;

  const label = (node) => node.frame?.textContent ?? "the whole job";
  const describe = (total) =>
    `${amount(total, width.selectedOptions[0].dataset.unit)}, ${((100 * total) / root.total).toFixed(1)}%`;
  const matches = ({ frame }) =>
    search.value !== "" &&
    frame !== null &&
    `${frame.textContent} ${frame.title}`.toLowerCase().includes(search.value.toLowerCase());
  const matchedIn = (node) =>
    matches(node) ? node.total : [...node.children.values()].reduce((sum, one) => sum + matchedIn(one), 0);

  function addBar(node, depth, left, share) {
    const bar = document.createElement("button");
    bar.type = "button";
    bar.textContent = label(node);
    if (node.frame?.title) bar.appendChild(document.createElement("small")).textContent = node.frame.title;
    bar.title = `${label(node)}: ${describe(node.total)}\n${node.frame?.title ?? ""}`.trim();
    bar.className = node.frame?.className ?? "runtime";
    bar.classList.toggle("match", matches(node));
    bar.style.cssText = `top: ${depth * ROW_PIXELS}px; left: ${100 * left}%; width: ${100 * share}%`;
    bar.onpointerenter = bar.onfocus = () => (status.textContent = bar.title);
    bar.onclick = () => {
      zoomed = node;
      draw();
      focused.focus({ preventScroll: true });
    };
    if (node === zoomed) focused = bar;
    canvas.append(bar);
  }

  // Returns the number of rows that are in use.
  function addBars(node, depth, left) {
    const share = node.total / zoomed.total;
    if (share < NARROWEST_SHARE) return depth;
    addBar(node, depth, left, share);
    let rows = depth + 1;
    for (const child of [...node.children.values()].sort((one, other) => other.total - one.total)) {
      rows = Math.max(rows, addBars(child, depth + 1, left));
      left += child.total / zoomed.total;
    }
    return rows;
  }

  function draw() {
    const callers = [];
    for (let node = zoomed.parent; node; node = node.parent) callers.unshift(node);
    canvas.replaceChildren();
    callers.forEach((node, depth) => addBar(node, depth, 0, 1));
    canvas.style.height = `${addBars(zoomed, callers.length, 0) * ROW_PIXELS}px`;
    status.textContent = search.value
      ? `Matches: ${describe(matchedIn(root))}`
      : "Click a bar to zoom in, and one above it to zoom out.";
  }

  // Where a library runs the whole job, only the framework's own frames are hidden.
  function rebuild() {
    const libraries = userLines > 0 ? ["runtime", "package"] : ["runtime"];
    zoomed = root = buildTree(calls, frames, width.value, hide.checked ? libraries : []);
    draw();
  }

  width.onchange = hide.onchange = rebuild;
  search.oninput = draw;
  hide.checked = userLines >= LEAST_USER_LINES;
  figure.hidden = false;
  rebuild();
}

document.querySelectorAll("#flame").forEach(setUpFlameGraph);
