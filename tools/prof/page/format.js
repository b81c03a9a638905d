// What the timeline and the tables share. Text from a trace reaches the page only as text nodes
// or through fillText, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function unitFor(ns) {
  if (ns >= 999.5e6) return [1e9, "s"];
  return ns >= 999.5e3 ? [1e6, "ms"] : [1e3, "\u00b5s"];
}

function formatDuration(ns) {
  const [size, unit] = unitFor(ns);
  const value = ns / size;
  return `${value.toFixed((value < 9.995) + (value < 99.95))} ${unit}`;
}

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const FIRST_GUEST = 1024;
const threadName = (tid) => (tid < FIRST_GUEST ? `worker ${tid}` : `guest ${tid - FIRST_GUEST}`);
