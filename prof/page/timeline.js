// The timeline's state: the stretch of time in view, the query and the selected span. With the
// workers of the prediction, that is the view.

const MIN_VIEW_NS = 1000;

class Timeline {
  constructor(profile, prediction) {
    const { passes, functions, wall_s } = profile.report;
    Object.assign(this, readSpans(profile));
    this.prediction = prediction;
    this.canvas = byId("timeline");
    this.viewport = byId("viewport");
    this.wall = Math.max(wall_s * 1e9, MIN_VIEW_NS);
    this.symbols = functions.map((entry) => entry.function);
    this.colors = new Map(passes.filter(({ pass }) => !pass?.startsWith("("))
      .slice(0, PASS_COLORS).map(({ pass }, i) => [pass, `pass${i}`]));
    this.layOut();
    this.history = new ViewHistory(() => this.save(), (view) => this.restore(view));
    this.restore(this.history.view);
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

  // What is as it was at first is left out.
  save() {
    const { start, length, query, selected, viewport, prediction } = this;
    return {
      ...(length < this.wall && { start: Math.round(start), length: Math.round(length) }),
      ...(query.row ?? { search: query.text || undefined }),
      span: selected?.index,
      scroll: Math.round(viewport.scrollTop) || undefined,
      workers: prediction.workers === prediction.first ? undefined : prediction.workers,
    };
  }

  // Anybody may have written the view.
  restore(view) {
    const number = (key) => (Number.isFinite(Number(view[key])) ? Number(view[key]) : undefined);
    this.show(number("start") ?? 0, number("length") ?? this.wall);
    this.search(queryOf(view, this));
    this.select(this.spans[number("span")]);
    this.viewport.scrollTop = number("scroll") ?? 0;
    this.prediction.choose(number("workers"));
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

  move(start, length = this.length) { this.show(start, length, () => this.history.step("move")); }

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

  type(text) {
    this.history.step("type");
    this.search(typedQuery(text, this));
  }

  goTo(span) {
    if (!span) return;
    this.show(...this.around(span));
    this.reveal(span);
  }

  search(query) {
    this.query = query;
    if (byId("search").value !== query.text) byId("search").value = query.text;
    this.matches = this.isSearching ? this.spans.filter(query.holds) : [];
    for (const row of this.rows) row.matches = [];
    for (const span of this.matches) span.row.matches.push(span);
    this.visited = -1;
    this.showSum();
    this.showMatchCount();
    this.redraw();
  }

  // Matches are visited longest first; a `step` of -1 goes back.
  nextMatch(step = 1) {
    const { matches } = this;
    if (this.visited < 0) { // sorting a great many can wait until a second is wanted
      const first = matches.reduce((best, span, i) =>
        (lengthOf(span) > lengthOf(matches[best]) ? i : best), 0);
      matches.unshift(...matches.splice(first, 1));
      this.isSorted = false;
      return matches[this.visited = 0];
    }
    if (!this.isSorted) matches.sort((a, b) => lengthOf(b) - lengthOf(a));
    this.isSorted = true;
    this.visited = (this.visited + step + matches.length) % matches.length;
    return matches[this.visited];
  }

  visitNextMatch(step) {
    if (!this.matches.length) return;
    this.history.leave();
    this.goTo(this.nextMatch(step));
  }

  // A span's length takes in the spans inside it, so the lengths do not add up to a row's figure.
  showSum() {
    const { time, row } = this.query, isCritical = row?.pass !== undefined && "function" in row;
    const sum = time && formatDuration(this.matches.reduce((ns, span) => ns + time(span), 0));
    byId("sum").textContent = sum ? `Their own time${isCritical ? " on the critical path" : ""}, ` +
      `without the spans inside them, is ${sum}.` : "";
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
      this.history.record();
    });
  }

  draw() { new Painter(this).paint(); }
}
