// The address. Its query says which compile of a build is shown, and its fragment holds the view, so
// that Back, Forward, a reload and a shared link all lead to the same thing.
//
// A page in a notebook's frame has no address of its own. It keeps no history, and has its query in
// the frame's name.

const IS_FRAMED = location.protocol === "about:";

const address = new URLSearchParams(IS_FRAMED ? window.name : location.search);

function linkToPage(parameters, title, ...children) {
  const query = new URLSearchParams(parameters);
  const node = Object.assign(element("a", ...children), { href: `?${query}`, title });
  if (IS_FRAMED)
    node.onclick = (event) => {
      event.preventDefault();
      window.name = query;
      location.reload();
    };
  return node;
}

// Browsers refuse a page that changes its address more than about a hundred times in ten seconds.
const WRITES_AT_ONCE = 40, WRITE_PERIOD_MS = 10000, LATE_WRITE_MS = 400;

class ViewHistory {
  // A view is an object of strings. `save()` returns the present one.
  constructor(save, restore) {
    this.save = save;
    this.writes = [];
    addEventListener("popstate", () => {
      this.gesture = undefined;
      restore(this.view);
    });
  }

  get view() { return Object.fromEntries(new URLSearchParams(location.hash.slice(1))); }

  write() {
    clearTimeout(this.timer);
    const entries = Object.entries(this.save()).filter(([, value]) => value !== undefined);
    const fragment = entries.length ? `#${new URLSearchParams(entries)}` : "";
    if (IS_FRAMED || fragment === location.hash) return;
    this.writes.push(performance.now());
    history.replaceState(null, "", location.href.replace(/#.*/, "") + fragment);
  }

  // Call after any change.
  record() {
    this.writes = this.writes.filter((time) => time > performance.now() - WRITE_PERIOD_MS);
    clearTimeout(this.timer);
    if (this.writes.length < WRITES_AT_ONCE) this.write();
    else this.timer = setTimeout(() => this.write(), LATE_WRITE_MS);
  }

  // Call before a jump to another view.
  leave() {
    this.write();
    if (!IS_FRAMED) history.pushState(null, "");
    this.gesture = undefined;
  }

  // Call before a small step. Steps of one `gesture`, such as moving or typing, share an entry.
  step(gesture) {
    if (this.gesture !== gesture) this.leave();
    this.gesture = gesture;
  }
}
