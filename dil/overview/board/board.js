// Wires the controls, and draws the page.

function onKey(event) {
  if ($("detail").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const startsSearch = event.key === "/" && event.target !== $("search");
  const next = startsSearch ? $("search") : neighbour(event.target, event.key);
  if (next) {
    event.preventDefault();
    next.focus();
  }
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
}

function start() {
  const open = board.tasks.filter((task) => !task.ended).length;
  const notes = board.memory.reduce((sum, scope) => sum + scope.notes, 0);
  document.title = `${board.name} · DIL board`;
  $("name").textContent = board.name === "DIL" ? "Board" : board.name;
  $("summary").textContent =
    `${counted(open, "open task")} · ${counted(notes, "note")} · as of ${when(board.made_at)}`;
  for (const key of FILTERS) {
    const values = [...new Set(board.tasks.map((task) => task[key]))].filter(Boolean).sort();
    for (const value of values) $(key).add(new Option(value, value));
    $(key).onchange = drawColumns;
  }
  $("search").oninput = drawColumns;
  $("theme").onclick = switchTheme;
  $("detail").addEventListener("click", (event) => {
    if (event.target === $("detail")) $("detail").close();
  });
  $("detail").addEventListener("close", () => {
    if (!$("detail").open) history.replaceState(null, "", location.pathname);
  });
  addEventListener("hashchange", showDetail);
  addEventListener("keydown", onKey);

  drawNeeds();
  drawColumns();
  drawLately();
  drawWeeks();
  drawMemory();
  showDetail();
}

start();
