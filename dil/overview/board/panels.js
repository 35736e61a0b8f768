// What needs the person, recent changes, the chart and the memory.

const NEEDS = {
  urgent: "Urgent",
  blocked: "Blocked",
  expired_claims: "Expired claims",
  waiting_handoffs: "Waiting handoffs",
  unresolved_conflicts: "Unresolved conflicts",
};

function drawNeeds() {
  const draw = ({ id, title, why }) => [
    id ? titled(id, title) : el("span", title),
    el("small", why),
  ];
  const groups = Object.entries(NEEDS)
    .filter(([kind]) => board.needs[kind].length)
    .map(([kind, label]) => {
      const needs = board.needs[kind];
      return el(`div.need.${kind}`, heading(label, needs.length), fill(el("ul"), needs, draw, 3));
    });
  $("needs").append(...(groups.length ? groups : [el("p.panel.calm", "Nothing needs you.")]));
}

function drawLately() {
  const draw = ([change, target, title]) =>
    changeRow(change, byId.has(target) ? titled(target, title) : title || target);
  fill($("lately"), board.lately, draw, 10);
  if (!board.lately.length) $("lately").append(el("li.none", "Nothing yet"));
}

function bar(kind, count, most) {
  const element = el(`span.bar.${kind}`, count > 0 && el("span", number(count)));
  element.style.setProperty("--share", count / most);
  return element;
}

function drawWeeks() {
  const most = Math.max(1, ...board.weeks.flatMap((week) => [week.opened, week.closed]));
  for (const { monday, opened, closed } of board.weeks) {
    const day = when(monday, "day");
    const label = `Week of ${day}: ${opened} opened, ${closed} closed`;
    const bars = el("div", bar("opened", opened, most), bar("closed", closed, most));
    $("weeks").append(
      el("li", set(bars, { role: "img", ariaLabel: label, title: label }), el("small", day)),
    );
  }
}

function drawMemory() {
  const most = Math.max(1, ...board.memory.map((scope) => scope.notes));
  for (const { machine, agent, notes, latest } of board.memory) {
    const name = agent ? [el("small", `${machine} / `), agent] : "Shared";
    const meter = bar("opened", notes, most);
    meter.replaceChildren();
    const summary = el(
      "summary",
      el("span", name),
      el("span", meter),
      el("small", counted(notes, "note")),
    );
    const rows = latest.map(([day, title]) => el("li", el("time", when(day)), el("div", title)));
    $("memory").append(el("details", summary, el("ol.changes", rows)));
  }
}
