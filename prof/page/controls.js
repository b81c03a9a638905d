// What the mouse, a finger, the keys and the toolbar do to the timeline.

// In pixels: how far a press may stray and still be a click, and by how much it may miss a span.
const CLICK_SLACK = 4, MOUSE_REACH = 2, FINGER_REACH = 12;

function listenToPointer(timeline) {
  const { canvas } = timeline;
  const on = (type, handler) => canvas.addEventListener(type, handler, { passive: false });
  const spanUnder = ({ offsetX, offsetY, pointerType }) =>
    timeline.spanAt(offsetX, offsetY, pointerType === "touch" ? FINGER_REACH : MOUSE_REACH);
  let press;
  on("wheel", (event) => {
    if (event.offsetX < GUTTER) return; // over the workers' names, the wheel scrolls the lanes
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW;
    timeline.zoom(Math.exp(event.deltaY * pixels / 400), timeline.timeAt(event.offsetX));
    timeline.move(timeline.start + event.deltaX * pixels * timeline.nsPerPixel);
  });
  on("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = { x: event.offsetX, time: timeline.timeAt(event.offsetX), isDrag: false };
    canvas.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    if (!event.isPrimary) return;
    if (press) press.isDrag ||= Math.abs(event.offsetX - press.x) > CLICK_SLACK;
    if (press?.isDrag) timeline.move(timeline.start + press.time - timeline.timeAt(event.offsetX));
    const span = !press && spanUnder(event);
    if (span) showTooltip(span, timeline.spans, event);
    else hideTooltip();
  });
  on("pointerup", (event) => {
    if (press && !press.isDrag) timeline.select(spanUnder(event));
    press = undefined;
  });
  on("pointercancel", () => { press = undefined; });
  on("pointerleave", hideTooltip);
  on("dblclick", (event) => timeline.fit(spanUnder(event)));
}

function listenToKeys(timeline) {
  const sideways = (step) => () => {
    const { selected } = timeline, spans = selected?.row.spans;
    if (selected) timeline.reveal(spans[spans.indexOf(selected) + step] ?? selected);
    else timeline.move(timeline.start + step * timeline.length / 5);
  };
  const vertically = (step) => () => {
    const { selected, rows, start, length } = timeline;
    const row = selected ? rows[rows.indexOf(selected.row) + step] : rows[0];
    const from = selected ?? { start, end: start + length };
    const time = (Math.max(from.start, start) + Math.min(from.end, start + length)) / 2;
    if (row) timeline.reveal(nearestSpan(row, time));
  };
  const actions = {
    "+": () => timeline.zoom(0.5),
    "=": () => timeline.zoom(0.5),
    "-": () => timeline.zoom(2),
    ArrowLeft: sideways(-1),
    ArrowRight: sideways(1),
    ArrowUp: vertically(-1),
    ArrowDown: vertically(1),
    Enter: () => timeline.fit(timeline.selected),
    Escape: () => timeline.select(undefined),
  };
  timeline.canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
}

function listenToToolbar(timeline) {
  const on = (id, type, handler) => byId(id).addEventListener(type, handler);
  on("search", "input", ({ target }) => timeline.type(target.value));
  on("cores", "change", ({ target }) => {
    timeline.history.step("workers");
    timeline.prediction.choose(Number(target.value));
    timeline.history.record();
  });
  on("search", "keydown", ({ key, shiftKey }) => {
    if (key === "Enter") timeline.visitNextMatch(shiftKey ? -1 : 1);
  });
  on("zoom-in", "click", () => timeline.zoom(0.5));
  on("zoom-out", "click", () => timeline.zoom(2));
  on("fit", "click", () => timeline.fit(timeline.selected));
  on("reset", "click", () => timeline.jump(0, timeline.wall));
}

function connectControls(timeline) {
  const redraw = () => timeline.redraw();
  listenToPointer(timeline);
  listenToKeys(timeline);
  listenToToolbar(timeline);
  timeline.viewport.addEventListener("scroll", redraw);
  addEventListener("scroll", hideTooltip);
  addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
