"use strict";

const board = JSON.parse(document.getElementById("data").textContent);
const byId = new Map(board.tasks.toReversed().map((task) => [task.id, task]));
const $ = (id) => document.getElementById(id);

const FILTERS = ["domain", "project", "owner"];
const COLUMNS = {
  todo: "To do",
  assigned: "Assigned",
  in_progress: "In progress",
  blocked: "Blocked",
  done: "Done",
};
const NEEDS = {
  urgent: "Urgent",
  blocked: "Blocked",
  expired_claims: "Expired claims",
  waiting_handoffs: "Waiting handoffs",
  unresolved_conflicts: "Unresolved conflicts",
};
const ACTIONS = { create: "added", update: "changed", relocate: "moved", retire: "retired", delete: "deleted" };

/** An element from `tag.class.class`. Strings become text nodes, so they are never markup. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const set = Object.assign;
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const heading = (label, count) => el("h3", label, el("span.count", number(count)));
const taskLink = (id, ...children) =>
  set(el("a", ...children), { href: `#${encodeURIComponent(id)}` });
const webLink = { target: "_blank", rel: "noopener noreferrer" };

function when(text) {
  const moment = new Date(text.length === 10 ? `${text}T12:00` : text);
  if (!/^\d{4}-\d\d-\d\d/.test(text) || Number.isNaN(moment.getTime())) return text;
  const style = { month: "short", day: "numeric" };
  if (text.slice(0, 4) !== board.today.slice(0, 4)) style.year = "numeric";
  else if (text.length > 10) set(style, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return moment.toLocaleString(undefined, style);
}

/** Draws a few items and a button for more, which keeps the page quick however long the list. */
function fill(list, items, draw, first, from = 0) {
  const end = from + (from ? 100 : first);
  const rows = items.slice(from, end).map((item) => el("li", draw(item)));
  list.append(...rows);
  if (from) (rows[0].querySelector("a") ?? set(rows[0], { tabIndex: -1 })).focus();
  if (end < items.length) {
    const button = el("button.more", `${number(items.length - end)} more`);
    button.onclick = () => {
      button.parentElement.remove();
      fill(list, items, draw, first, end);
    };
    list.append(el("li", button));
  }
  return list;
}

function drawNeeds() {
  const draw = ({ id, title, why }) => [
    id ? taskLink(id, el("span.id", id), " ", title) : el("span", title),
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
    task.claim && (task.claim.held ? el("span.chip.blue", "claimed") : el("span.chip.amber", "claim expired")),
  ];
}

function card(task) {
  const link = taskLink(
    task.id,
    el("span.line", el("span.id", task.id), chips(task)),
    el("span.title", task.title),
    el("small.line", el("span", task.owner), task.project !== "general" && el("span", task.project)),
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
  $("matches").textContent = isFiltered ? `${number(found.length)} of ${number(board.tasks.length)}` : "";
  const columns = Object.entries(COLUMNS).map(([status, label]) => {
    const tasks = found.filter((task) => columnOf(task) === status);
    const cards = tasks.length ? fill(el("ul"), tasks, card, 25) : el("p.none", "None");
    return el(`div.column.${status}`, heading(label, tasks.length), cards);
  });
  $("columns").replaceChildren(...columns);
}

function changeRow({ at, actor, what, reason, target, title }) {
  const isAction = Object.hasOwn(ACTIONS, what);
  const named = byId.has(target) ? taskLink(target, el("span.id", target), " ", title) : title || target;
  const detail = [!isAction && what, reason && `“${reason}”`].filter(Boolean).join(" · ");
  return [
    set(el("time", when(at)), { title: at }),
    el("div", el("b", actor), ` ${ACTIONS[isAction ? what : "update"]} `, named || "it", detail && el("small", detail)),
  ];
}

/** The only markup that the page takes from its data: `bodies.py` made it, and escaped all text. */
function bodyOf(task) {
  const body = set(el("div.body"), { innerHTML: task.html });
  for (const link of body.querySelectorAll("a")) set(link, webLink);
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter((node) => !node.parentElement.closest("a, code"))) {
    const parts = text.data.split(/(\[\[[A-Z]+-\d+\]\]|\b[A-Z]+-\d+\b)/).map((part) => {
      const id = part.replace(/^\[\[|\]\]$/g, "");
      return byId.has(id) ? taskLink(id, id) : part;
    });
    text.replaceWith(...parts);
  }
  return body;
}

function relatives(task) {
  const idsOf = (test) => board.tasks.filter(test).map(({ id }) => id);
  const groups = {
    "Part of": task.parent ? [task.parent] : [],
    Subtasks: idsOf((other) => other.parent === task.id),
    "Waits for": task.blocked_by,
    "Holds up": idsOf((other) => other.blocked_by.includes(task.id)),
  };
  const draw = (id) => {
    const other = byId.get(id);
    if (!other) return `${id} (no such task)`;
    return [taskLink(id, el("span.id", id), " ", other.title), " ", el("span.chip", other.status)];
  };
  return Object.entries(groups)
    .filter(([, ids]) => ids.length)
    .flatMap(([label, ids]) => [el("h3", label), fill(el("ul.relatives"), ids, draw, 10)]);
}

function showDetail() {
  const task = byId.get(new URLSearchParams(`id=${location.hash.slice(1)}`).get("id"));
  if (!task) return $("detail").close();
  const facts = {
    Status: task.status + (task.archived ? " (archived)" : ""),
    Priority: task.priority,
    Owner: task.owner,
    Project: task.project,
    Domain: task.domain,
    Due: when(task.due),
    Opened: when(task.date),
    Updated: when(task.updated),
    Claim: task.claim && `${task.claim.by}, until ${when(task.claim.until) || "released"}`,
  };
  const shown = Object.entries(facts).filter(([, value]) => value);
  const changes = task.history.map(([at, actor, what, reason]) => ({ at, actor, what, reason }));
  const close = set(el("button", "✕"), { ariaLabel: "Close", onclick: () => $("detail").close() });
  const ticket = task.url && set(el("a", "Open the ticket ↗"), webLink, { href: task.url });
  $("detail").replaceChildren(
    el(
      "article",
      el("header", el("span.id", task.id), ticket, close),
      set(el("h2", task.title), { id: "detail-title" }),
      el("dl", shown.map(([label, value]) => el("div", el("dt", label), el("dd", value)))),
      relatives(task),
      bodyOf(task),
      changes.length && [el("h3", "History"), fill(el("ol.changes"), changes, changeRow, 20)],
      el("small.id", task.path),
    ),
  );
  if (!$("detail").open) $("detail").showModal();
  close.focus();
}

function bar(kind, count, most) {
  const element = el(`span.bar.${kind}`, count > 0 && el("span", number(count)));
  element.style.setProperty("--share", count / most);
  return element;
}

function drawWeeks() {
  const most = Math.max(1, ...board.weeks.flatMap((week) => [week.opened, week.closed]));
  for (const { monday, opened, closed } of board.weeks) {
    const day = new Date(`${monday}T12:00`).toLocaleString(undefined, { month: "short", day: "numeric" });
    const label = `Week of ${day}: ${opened} opened, ${closed} closed`;
    const bars = el("div", bar("opened", opened, most), bar("closed", closed, most));
    $("weeks").append(el("li", set(bars, { role: "img", ariaLabel: label, title: label }), el("small", day)));
  }
}

function drawMemory() {
  const most = Math.max(1, ...board.memory.map((scope) => scope.notes));
  for (const { machine, agent, notes, latest } of board.memory) {
    const name = agent ? [el("small", `${machine} / `), agent] : "Shared";
    const meter = bar("opened", notes, most);
    meter.replaceChildren();
    const summary = el("summary", el("span", name), el("span", meter), el("small", counted(notes, "note")));
    const rows = latest.map(([day, title]) => el("li", el("time", when(day)), el("div", title)));
    $("memory").append(el("details", summary, el("ol.changes", rows)));
  }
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
  $("summary").textContent = `${counted(open, "open task")} · ${counted(notes, "note")} · as of ${when(board.made_at)}`;
  for (const key of FILTERS) {
    const values = [...new Set(board.tasks.map((task) => task[key]))].filter(Boolean).sort();
    for (const value of values) $(key).add(new Option(value, value));
    $(key).onchange = drawColumns;
  }
  $("search").oninput = drawColumns;
  $("theme").onclick = switchTheme;
  $("detail").onclick = (event) => event.target === $("detail") && $("detail").close();
  $("detail").onclose = () => $("detail").open || history.replaceState(null, "", location.pathname);
  addEventListener("hashchange", showDetail);
  addEventListener("keydown", onKey);

  drawNeeds();
  drawColumns();
  fill($("lately"), board.lately, changeRow, 10);
  if (!board.lately.length) $("lately").append(el("li.none", "Nothing yet"));
  drawWeeks();
  drawMemory();
  showDetail();
}

start();
