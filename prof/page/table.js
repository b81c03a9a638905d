// A table with headings, which says how many rows it holds back and shows them on request.

const MORE_ROWS = 100; // for each request

// A column has a `heading`, a `kind` that is its class in style.css, and a `cell(entry)`.
const timeColumns = (heading, shareHeading, key, wholeSeconds) => [
  { heading, kind: "number", cell: (entry) => formatSeconds(entry[key]) },
  { heading: shareHeading, kind: "number", cell: (entry) => formatShare(entry[key], wholeSeconds) },
];

const countColumn = (heading, key) =>
  ({ heading, kind: "number", cell: (entry) => formatNumber(entry[key] ?? 0) });

function fillTable(id, columns, entries, firstRows = entries.length) {
  const table = byId(id), body = element("tbody"), note = styled("note", element("p"));
  const rowOf = (tag, content) =>
    element("tr", ...columns.map((column) => styled(column.kind, element(tag, content(column)))));
  const count = element("span"), more = button("", () => {
    const first = body.rows.length;
    extend(MORE_ROWS);
    if (more.hidden) body.rows[first].querySelector("button, a")?.focus();
  });
  function extend(rows) {
    for (const entry of entries.slice(body.rows.length, body.rows.length + rows))
      body.append(rowOf("td", ({ cell }) => cell(entry)));
    const shown = body.rows.length, rest = entries.length - shown;
    count.textContent =
      shown ? `${formatNumber(shown)} of ${plural(entries.length, "row")} ` : "None.";
    more.textContent = `Show ${formatNumber(Math.min(rest, MORE_ROWS))} more`;
    more.hidden = !rest;
    note.hidden = shown > 0 && !rest;
  }
  table.classList.toggle("many", columns.length > 3 || columns[0].kind === "prose");
  table.append(element("thead", rowOf("th", ({ heading }) => heading)), body);
  note.append(count, more);
  table.after(note);
  extend(firstRows);
}
