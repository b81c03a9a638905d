// The shrunk race of a check of determinism: its steps in order, with a column for each task.

function showRace({ race }) {
  if (!race) return;
  const tasks = [...new Set(race.steps.map(({ task }) => task))];
  byId("race-text").textContent = `${race.text[0]?.toUpperCase() ?? ""}${race.text.slice(1)}.`;
  byId("race").style.gridTemplateColumns = `repeat(${tasks.length}, minmax(0, 1fr))`;
  race.steps.forEach(({ task, text }, i) => {
    const step = byId("race").appendChild(element("li", text)), column = tasks.indexOf(task);
    step.style.gridArea = `${i + 1} / ${column + 1}`;
    step.style.background = `var(--pass${column % PASS_COLORS})`;
  });
  byId("race-section").hidden = false;
}
