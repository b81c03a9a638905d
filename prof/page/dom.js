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

// A link keeps to one line, and its text to one node, for the browser to find and copy. If it is cut
// short, the style sheet shows its last characters too, since mangled names often differ only there.
const cutLinks = new ResizeObserver((changes) => {
  const cuts = changes.map(({ target }) => [target, target.scrollWidth > target.clientWidth]);
  requestAnimationFrame(() => {
    for (const [text, isCut] of cuts) text.parentNode.classList.toggle("cut", isCut);
  });
});

function link(text, onclick) {
  const node = styled("link", button(element("span", text), onclick));
  node.dataset.tail = [...text].slice(-6).join("");
  node.title = text;
  cutLinks.observe(node.firstChild);
  return node;
}

const warn = (text) => byId("warning").append(element("p", text));

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS(byId("curve").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
