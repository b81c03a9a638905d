// The spans: a lane for each thread, and in it a row for each depth. The spans of a row do not
// overlap, so a binary search finds the one at any time.
//
// A span's `symbol` and `pass` are the function and the pass that its work is charged to. Its
// `parent` is what it ran on behalf of, which for a task may be on another thread. Its `own`
// time is what no child covers, and `critical` is the part of that on the critical path.

const ON_CRITICAL_PATH = 1, WAITS = 2, FAILED = 4, STOLEN = 8; // as in html.c
const FIELDS_PER_SPAN = 14;

function readSpans({ names, spans: fields, reasons, report }) {
  const lanes = new Map(report.threads.map(({ tid }) => [tid, { tid, rows: [], clock: 0 }]));
  const spans = [];
  for (let i = 0; i < fields.length; i += FIELDS_PER_SPAN) {
    const lane = lanes.get(fields[i]), row = (lane.rows[fields[i + 1]] ??= { spans: [], lane });
    const start = (lane.clock += fields[i + 2]);
    const span = { index: spans.length, row, start, end: start + fields[i + 3],
      category: names[fields[i + 4]], name: names[fields[i + 5]], symbol: names[fields[i + 6]],
      pass: names[fields[i + 7]], parent: null, flags: fields[i + 9], opsBefore: fields[i + 10],
      opsAfter: fields[i + 11], own: fields[i + 12], critical: fields[i + 13] };
    row.spans.push(span);
    spans.push(span);
  }
  for (const span of spans) {
    const parent = fields[FIELDS_PER_SPAN * span.index + 8];
    if (parent) span.parent = spans[parent - 1];
  }
  return { spans, lanes: [...lanes.values()],
    reasons: new Map(reasons.map((reason) => [spans[reason.span], reason])) };
}

const threadOf = (span) => threadName(span.row.lane.tid);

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
  return spans.filter((span) => span.category === "pass" && span.row.lane !== pipeline.row.lane &&
    span.start <= pipeline.start && pipeline.end <= span.end);
}
