// Build elements. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(2).filter((child) => child !== false && child != null));
  return node;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, text);

// The second click of a double click would land on whatever has taken the first one's place.
export const once = (run) => (event) => event.detail > 1 || run(event);

export const ARROW_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

// The buttons in a group share one tab stop, and the arrow keys move among them.
export function roving(group) {
  const buttons = () => [...group.querySelectorAll("button")];
  const rest = (on) => buttons().forEach((one) => (one.tabIndex = one === on ? 0 : -1));
  group.onkeydown = (event) => {
    const by = ARROW_STEPS[event.key];
    if (!by || !event.target.matches("button")) return;
    event.preventDefault();
    const next = buttons()[buttons().indexOf(event.target) + by] ?? event.target;
    rest(next);
    next.focus();
  };
  rest(buttons()[0]);
}

export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

export const counted = (count, noun, ending = "s") => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : ending}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const clamp = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value));

// Where a pointer is, in fractions of an element.
export function placeIn(element, event) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [clamp((event.clientX - left) / width), clamp((event.clientY - top) / height)];
}

export function boxAround(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export const rounded = (numbers) => numbers.map((number) => Math.round(1000 * clamp(number)) / 1000);

export function download(name, blob) {
  const link = html("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
