// What the page says of one span: in a tooltip under the mouse, and in a panel once it is selected.

const NOTES = [[ON_CRITICAL_PATH, "on the critical path"], [STOLEN, "spawned by another worker"], [FAILED, "failed"]];

function factsOf(span) {
  return [span.category, threadOf(span),
    `${formatDuration(lengthOf(span))} at ${formatDuration(span.start)}`,
    ...(span.flags & WAITS || formatDuration(span.own) === formatDuration(lengthOf(span)) ? []
      : [`own time ${formatDuration(span.own)}`]),
    ...(span.opsBefore ? [`${plural(span.opsBefore, "op")} before and ${formatNumber(span.opsAfter)} after`] : []),
    ...NOTES.filter(([bit]) => span.flags & bit).map(([, note]) => note)].join(", ");
}

// Returns the parts of a sentence, in which `name(pass)` stands for each pass.
function originOf(pipeline, spans, name) {
  const passes = startersOf(pipeline, spans);
  if (!passes.length) return ["The trace does not show which pass started it."];
  const opening = passes.length > 1 ? "Started by one of " : "Started by ";
  return passes.flatMap((pass, i) =>
    [i ? ", " : opening, name(pass), ` on ${threadOf(pass)}`]);
}

const shortLabelOf = (span) => shorten(labelOf(span));

function hideTooltip() { byId("tooltip").hidden = true; }

function showTooltip(span, spans, { clientX, clientY }) {
  const tooltip = byId("tooltip"), { clientWidth, clientHeight } = document.documentElement;
  const lines = [shortLabelOf(span), factsOf(span)];
  if (span.category === "dynamic") lines.push(originOf(span, spans, shortLabelOf).join(""));
  tooltip.textContent = lines.join("\n");
  tooltip.hidden = false;
  tooltip.style.left = "0";
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsBelow = clientY + 16 + offsetHeight <= clientHeight;
  tooltip.style.left = `${Math.min(clientX + 12, clientWidth - offsetWidth)}px`;
  tooltip.style.top = `${fitsBelow ? clientY + 16 : Math.max(clientY - 8 - offsetHeight, 0)}px`;
}

function showDetails(span, timeline) {
  byId("fit").disabled = !span;
  if (!span) {
    byId("details").replaceChildren(
      styled("faint", element("p", "Select a span for its details.")));
    return;
  }
  const lines = [[element("strong", labelOf(span))], [factsOf(span)]];
  const linkTo = (pass) => link(labelOf(pass), () => timeline.visit(pass));
  if (span.category === "dynamic") lines.push(originOf(span, timeline.spans, linkTo));
  if (timeline.reasons.has(span)) lines.push(explain(timeline.reasons.get(span)));
  byId("details").replaceChildren(...lines.map((parts) => element("p", ...parts)));
}
