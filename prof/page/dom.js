// Making elements. Text from a trace reaches the page only as text nodes, as a title or through
// fillText, never as markup.

const byId = (id) => document.getElementById(id);

const dataOf = (id) => byId(id) && JSON.parse(byId(id).textContent);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const styled = (className, node) => Object.assign(node, { className });

const button = (content, onclick) =>
  Object.assign(element("button", content), { type: "button", onclick });

// A link keeps to one line. A long one is cut before its last characters, since mangled names often
// differ only there, and its title has the whole text.
function link(text, onclick) {
  const [tail] = text.match(/(?<=\S)\S{1,6}$/u) ?? [""];
  const head = element("span", text.slice(0, text.length - tail.length));
  const node = styled("link", button(head, onclick));
  node.append(tail);
  node.title = text;
  return node;
}

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS(byId("curve").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
