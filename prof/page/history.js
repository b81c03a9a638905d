// Back and Forward. An entry of the browser's history holds only its position, and the views are
// kept here, because browsers limit how often an entry may change.

class ViewHistory {
  // `save()` returns the present view. `restore(view)` gets none for an entry from before a reload.
  constructor(save, restore) {
    this.save = save;
    this.views = [];
    this.position = history.state ?? 0;
    addEventListener("popstate", ({ state }) => {
      this.views[this.position] = save();
      this.position = state ?? 0;
      this.isMoving = false;
      restore(this.views[this.position]);
    });
  }

  // Call before a jump to another view.
  leave() {
    this.views[this.position] = this.save();
    history.pushState(++this.position, "");
    this.isMoving = false;
  }

  // Call before a small move. All those between two jumps share an entry.
  move() {
    if (!this.isMoving) this.leave();
    this.isMoving = true;
  }
}
