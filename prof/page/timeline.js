// The timeline's state: the stretch of time in view, the query and the selected span.

const MIN_VIEW_NS = 1000;

class Timeline {
  constructor(profile) {
    const { passes, functions, wall_s } = profile.report;
    Object.assign(this, readSpans(profile));
    this.canvas = byId("timeline");
    this.viewport = byId("viewport");
    this.wall = Math.max(wall_s * 1e9, MIN_VIEW_NS);
    this.symbols = functions.map((entry) => entry.function);
    this.colors = new Map(passes.filter(({ pass }) => !pass?.startsWith("("))
      .slice(0, PASS_COLORS).map(({ pass }, i) => [pass, `pass${i}`]));
    this.layOut();
    this.history = new ViewHistory(() => this.save(), (view) => this.restore(view));
    this.restore();
    this.draw();
  }

  layOut() {
    let height = AXIS;
    for (const lane of this.lanes) {
      lane.top = height + LANE_GAP / 2;
      lane.rows.forEach((row, depth) => {
        row.top = lane.top + depth * ROW;
        row.critical = row.spans.filter((span) => span.flags & ON_CRITICAL_PATH);
      });
      height += Math.max(lane.rows.length, 1) * ROW + LANE_GAP;
    }
    this.rows = this.lanes.flatMap((lane) => lane.rows);
    byId("extent").style.height = `${height}px`;
  }

  save() {
    const { start, length, query, selected, viewport } = this;
    return { start, length, query, selected, scroll: viewport.scrollTop };
  }

  restore({ start = 0, length = this.wall, query = NO_QUERY, selected, scroll = 0 } = {}) {
    this.show(start, length);
    this.search(query);
    this.select(selected);
    this.viewport.scrollTop = scroll;
  }

  get nsPerPixel() { return this.length / Math.max(this.canvas.clientWidth - GUTTER, 1); }

  get middle() { return this.start + this.length / 2; }

  get isSearching() { return this.query.holds !== NO_QUERY.holds; }

  timeAt(x) { return this.start + (x - GUTTER) * this.nsPerPixel; }

  // The span at a point of the canvas, or else the nearest in its row within `reach` pixels.
  spanAt(x, y, reach) {
    const top = y + this.viewport.scrollTop, time = this.timeAt(x);
    const row = this.rows.find((each) => each.top <= top && top < each.top + ROW);
    if (!row || x < GUTTER || y < AXIS) return undefined;
    const span = nearestSpan(row, time);
    return distanceTo(span, time) <= reach * this.nsPerPixel ? span : undefined;
  }

  clampLength(length) { return Math.min(Math.max(length, MIN_VIEW_NS), this.wall); }

  // Calls `beforeChange` unless that stretch is in view already.
  show(start, length, beforeChange) {
    length = this.clampLength(length);
    start = Math.min(Math.max(start, 0), this.wall - length);
    if (start === this.start && length === this.length) return;
    beforeChange?.();
    Object.assign(this, { start, length });
    this.redraw();
  }

  move(start, length = this.length) { this.show(start, length, () => this.history.move()); }

  jump(start, length) { this.show(start, length, () => this.history.leave()); }

  zoom(factor, center = this.middle) {
    const length = this.clampLength(this.length * factor);
    this.move(center - (center - this.start) * length / this.length, length);
  }

  // The start and length of a view of `span` with a margin.
  around(span) {
    const length = this.clampLength(1.25 * lengthOf(span));
    return [(span.start + span.end - length) / 2, length];
  }

  fit(span) { if (span) this.jump(...this.around(span)); }

  select(span) {
    this.selected = span;
    showDetails(span, this);
    this.showMatchCount();
    this.redraw();
  }

  // Selects `span`, and moves no further than it takes to see it.
  reveal(span) {
    const { viewport } = this, { top } = span.row;
    if (span.end <= this.start || span.start >= this.start + this.length)
      this.move(span.start - this.length / 2);
    viewport.scrollTop = Math.min(Math.max(viewport.scrollTop, top + ROW - viewport.clientHeight),
      top - AXIS);
    this.select(span);
  }

  // Follows a link to `span`, or to the longest match of `query`.
  visit(span, query = NO_QUERY) {
    this.history.leave();
    this.search(query);
    this.goTo(span ?? this.nextMatch());
    this.canvas.focus({ preventScroll: true });
    byId("timeline-section").scrollIntoView({ block: "nearest" });
  }

  startAt(query) {
    this.search(query);
    this.goTo(this.nextMatch());
  }

  goTo(span) {
    if (!span) return;
    this.show(...this.around(span));
    this.reveal(span);
  }

  search(query) {
    this.query = query;
    if (byId("search").value !== query.text) byId("search").value = query.text;
    for (const row of this.rows) row.matches = row.spans.filter(query.holds);
    this.matches = this.rows.flatMap((row) => row.matches);
    this.visited = -1;
    this.showMatchCount();
    this.redraw();
  }

  // Matches are visited longest first; a `step` of -1 goes back.
  nextMatch(step = 1) {
    const { matches } = this;
    if (this.visited < 0) matches.sort((a, b) => lengthOf(b) - lengthOf(a));
    this.visited = this.visited < 0 ? 0 : (this.visited + step + matches.length) % matches.length;
    return matches[this.visited];
  }

  visitNextMatch(step) {
    if (!this.matches.length) return;
    this.history.leave();
    this.goTo(this.nextMatch(step));
  }

  showMatchCount() {
    const isAtMatch = this.selected && this.selected === this.matches[this.visited];
    const place = isAtMatch ? `${formatNumber(this.visited + 1)} of ` : "";
    byId("matches").textContent =
      this.isSearching ? place + plural(this.matches.length, "span") : "";
  }

  // After any change another span may lie under the mouse, so the tooltip goes.
  redraw() {
    hideTooltip();
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      this.draw();
    });
  }

  draw() { new Painter(this).paint(); }
}
