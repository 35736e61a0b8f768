// The data, and the pieces that every part of the page is made of.
"use strict";

const board = JSON.parse(document.getElementById("data").textContent);
const byId = new Map(board.tasks.toReversed().map((task) => [task.id, task]));
const $ = (id) => document.getElementById(id);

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
const titled = (id, title) => taskLink(id, el("span.id", id), " ", title);
const webLink = { target: "_blank", rel: "noopener noreferrer" };

const DAY = { month: "short", day: "numeric" };
const FORMATS = {
  day: new Intl.DateTimeFormat(undefined, DAY),
  year: new Intl.DateTimeFormat(undefined, { ...DAY, year: "numeric" }),
  time: new Intl.DateTimeFormat(undefined, {
    ...DAY,
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  }),
};

function when(text, format) {
  const moment = new Date(text.length === 10 ? `${text}T12:00` : text);
  if (!/^\d{4}-\d\d-\d\d/.test(text) || Number.isNaN(moment.getTime())) return text;
  const isThisYear = text.slice(0, 4) === board.today.slice(0, 4);
  return FORMATS[format ?? (!isThisYear ? "year" : text.length > 10 ? "time" : "day")].format(
    moment,
  );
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

function changeRow([at, actor, verb, fields, reason], object) {
  const detail = [fields, reason && `“${reason}”`].filter(Boolean).join(" · ");
  return [
    set(el("time", when(at)), { title: at }),
    el("div", el("b", actor), ` ${verb} `, object, detail && el("small", detail)),
  ];
}
