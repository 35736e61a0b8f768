// One task in full. The address names it, so that it can be linked to.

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
    return [titled(id, other.title), " ", el("span.chip", other.status)];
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
  const changes = fill(el("ol.changes"), task.history, (change) => changeRow(change, "it"), 20);
  const close = set(el("button", "✕"), { ariaLabel: "Close", onclick: () => $("detail").close() });
  const ticket = task.url && set(el("a", "Open the ticket ↗"), webLink, { href: task.url });
  $("detail").replaceChildren(
    el(
      "article",
      el("header", el("span.id", task.id), ticket, close),
      set(el("h2", task.title), { id: "detail-title" }),
      el(
        "dl",
        shown.map(([label, value]) => el("div", el("dt", label), el("dd", value))),
      ),
      relatives(task),
      bodyOf(task),
      task.history.length && [el("h3", "History"), changes],
      el("small.id", task.path),
    ),
  );
  if (!$("detail").open) $("detail").showModal();
  close.focus();
}
