// The spans: a lane for each thread, and in it a row for each depth. The spans of a row do not
// overlap, so a binary search finds the one at any time.
//
// A span's `symbol` and `pass` are the function and the pass that its work is charged to. Its
// `parent` is what it ran on behalf of, which for a task may be on another thread.

const ON_CRITICAL_PATH = 1, WAITS = 2, FAILED = 4, STOLEN = 8; // as in html.c
const FIELDS_PER_SPAN = 12;

function readSpans({ names, spans: fields, report }) {
  const lanes = new Map(report.threads.map(({ tid }) => [tid, { tid, rows: [], clock: 0 }]));
  const spans = [];
  for (let i = 0; i < fields.length; i += FIELDS_PER_SPAN) {
    const [tid, depth, delay, length, category, name, symbol, pass, parent, flags, opsBefore,
      opsAfter] = fields.slice(i, i + FIELDS_PER_SPAN);
    const lane = lanes.get(tid);
    const start = (lane.clock += delay);
    const row = (lane.rows[depth] ??= { spans: [] });
    const span = { start, end: start + length, category: names[category], name: names[name],
      symbol: names[symbol], pass: names[pass], parent, flags, opsBefore, opsAfter, lane, row };
    row.spans.push(span);
    spans.push(span);
  }
  for (const span of spans) span.parent = spans[span.parent - 1];
  return { spans, lanes: [...lanes.values()] };
}

const lengthOf = (span) => span.end - span.start;

// The index of the first span, from `low` on, that ends after `time`.
function firstEndingAfter(spans, time, low = 0) {
  for (let high = spans.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (spans[middle].end <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const distanceTo = (span, time) => Math.max(span.start - time, time - span.end, 0);

function nearestSpan({ spans }, time) {
  const index = firstEndingAfter(spans, time), before = spans[index - 1], after = spans[index];
  return !after || (before && distanceTo(before, time) < distanceTo(after, time)) ? before : after;
}

function labelOf({ category, name, symbol }) {
  if (!symbol) return name;
  if (category === "dynamic") return `dynamic pipeline @${symbol}`;
  return category === "pipeline" ? `@${symbol}` : `${name} @${symbol}`;
}

// The passes that may have started a dynamic pipeline. A trace does not link a thread of a pass's
// own to that pass, so for a pipeline there these are all the passes that ran throughout it.
function startersOf(pipeline, spans) {
  for (let span = pipeline.parent; span; span = span.parent)
    if (span.category === "pass") return [span];
  return spans.filter((span) => span.category === "pass" && span.lane !== pipeline.lane &&
    span.start <= pipeline.start && pipeline.end <= span.end);
}
