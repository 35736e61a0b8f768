// Tasks in columns, with their search and filters.

const FILTERS = ["domain", "project", "owner"];
const COLUMNS = {
  todo: "To do",
  assigned: "Assigned",
  in_progress: "In progress",
  blocked: "Blocked",
  done: "Done",
};

const columnOf = (task) =>
  task.ended ? "done" : Object.hasOwn(COLUMNS, task.status) ? task.status : "todo";

function chips(task) {
  const waitsFor = task.blocked_by.filter((id) => !byId.get(id)?.ended);
  const isLate = /^\d{4}-\d\d-\d\d$/.test(task.due) && task.due <= board.today;
  if (task.ended) return [task.status !== "done" && el("span.chip", task.status)];
  return [
    task.status !== columnOf(task) && el("span.chip.red", task.status || "no status"),
    task.priority === "critical" && el("span.chip.red", "critical"),
    task.priority === "high" && el("span.chip.amber", "high"),
    task.due && el(isLate ? "span.chip.red" : "span.chip", `due ${when(task.due)}`),
    waitsFor.length && el("span.chip", `after ${waitsFor.join(", ")}`),
    task.claim &&
      (task.claim.held ? el("span.chip.blue", "claimed") : el("span.chip.amber", "claim expired")),
  ];
}

function card(task) {
  const link = taskLink(
    task.id,
    el("span.line", el("span.id", task.id), chips(task)),
    el("span.title", task.title),
    el(
      "small.line",
      el("span", task.owner),
      task.project !== "general" && el("span", task.project),
    ),
  );
  return set(link, { className: "card" });
}

function searchText(task) {
  const body = task.html
    .replace(/<[^>]*>/g, "")
    .replace(/&(lt|gt|quot|amp);/g, (_, name) => ({ lt: "<", gt: ">", quot: '"', amp: "&" })[name]);
  const fields = [task.id, task.title, task.owner, task.project, task.status, task.priority];
  return [...fields, body].join("\n").normalize().toLowerCase();
}

function drawColumns() {
  const words = $("search").value.normalize().toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = FILTERS.map((key) => [key, $(key).value]).filter(([, value]) => value);
  const found = board.tasks.filter(
    (task) =>
      wanted.every(([key, value]) => task[key] === value) &&
      words.every((word) => (task.text ??= searchText(task)).includes(word)),
  );
  const isFiltered = words.length || wanted.length;
  $("matches").textContent = isFiltered
    ? `${number(found.length)} of ${number(board.tasks.length)}`
    : "";
  const columns = Object.entries(COLUMNS).map(([status, label]) => {
    const tasks = found.filter((task) => columnOf(task) === status);
    const first = status === "done" && !isFiltered ? 4 : 25;
    const cards = tasks.length ? fill(el("ul"), tasks, card, first) : el("p.none", "None");
    return el(`div.column.${status}`, heading(label, tasks.length), cards);
  });
  $("columns").replaceChildren(...columns);
}

/** The card that an arrow key leads to: along its column, or across to the next that has cards. */
function neighbour(from, key) {
  const columns = [...$("columns").children]
    .map((column) => [...column.querySelectorAll("a, button")])
    .filter((stops) => stops.length);
  const x = columns.findIndex((stops) => stops.includes(from));
  if (x < 0) return from === $("search") && key === "ArrowDown" ? columns[0]?.[0] : undefined;
  const y = columns[x].indexOf(from);
  const across = (stops) => stops?.[Math.min(y, stops.length - 1)];
  return {
    ArrowUp: columns[x][y - 1] ?? $("search"),
    ArrowDown: columns[x][y + 1],
    ArrowLeft: across(columns[x - 1]),
    ArrowRight: across(columns[x + 1]),
  }[key];
}
