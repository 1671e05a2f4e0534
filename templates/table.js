// The table of objects. Cells are set as text, never as markup. A user's template may leave out any control.
(() => {
  const element = (id) => document.getElementById(id);
  const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
  const whole = (count) => count.toLocaleString("en");
  const empty = (value) => value === null || value === "";

  {% include "page.js" %}

  const table = element("object-table");
  if (!table) return;
  const data = JSON.parse(element("object-data").textContent);
  const { columns } = data;
  const RANK = 0;
  const ID = 1;
  // The list comes first, best-ranked first, and only its rows have marks and lines.
  const rows = data.rows.map(([listed, ...cells], place) => ({
    place,
    listed: listed === 1,
    cells,
    marks: data.marks[place] ?? [],
    lines: data.lines[place]?.split(";") ?? [],
  }));

  {% include "cells.js" %}
  {% include "filters.js" %}
  {% include "takeaway.js" %}

  const PAGE = 25; // rows fill about one screen
  let found = rows;
  let start = 0;
  let order = null; // { place, sign }, once a heading was clicked

  function draw() {
    const page = found.slice(start, start + PAGE);
    table.tBodies[0].replaceChildren(...page.flatMap((row) => tableRows(row, [...columns.keys()], true)));
    const span = `${whole(start + 1)} to ${whole(start + page.length)} of ${whole(found.length)}`;
    element("status").textContent = page.length ? span : "No match";
    element("previous").disabled = start === 0;
    element("next").disabled = start + PAGE >= found.length;
    hintAtOverflow();
  }

  function apply() {
    const { hits, missing } = searched(element("search").value);
    const active = filters();
    const passes = (row) => active.every((filter) => filter.passes(row));
    const hidden = element("search").value.trim() ? hits.filter((row) => !passes(row)) : [];
    found = sorted(hits.filter(passes));
    start = 0;
    draw();
    if (hidden.length && !found.length) element("status").textContent = "None shown";
    remark(searchRemarks(hidden, missing, active).join(" "));
    for (const [place, heading] of [...table.tHead.rows[0].cells].entries()) {
      heading.ariaSort = order?.place === place ? (order.sign > 0 ? "ascending" : "descending") : null;
    }
    remember();
  }

  function sorted(some) {
    if (!order) return some;
    const { place, sign } = order;
    const compare = columns[place].form === "text" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    return some.sort(({ cells: a }, { cells: b }) => empty(a[place]) - empty(b[place]) || sign * compare(a[place], b[place]));
  }

  function remark(text) {
    element("remark")?.replaceChildren(text);
  }

  // Browsers restore controls after Back at no fixed moment, so the page keeps their state itself.
  const controls = [...document.querySelectorAll(".controls input, .controls select")];
  const kept = (control) => (control.type === "checkbox" ? "checked" : "value");

  function remember() {
    history.replaceState({ order, values: controls.map((control) => control[kept(control)]) }, "");
  }

  function restore(state) {
    order = state?.order ?? null;
    controls.forEach((control, i) => (control[kept(control)] = state?.values[i] ?? ""));
    apply();
  }

  table.tHead.rows[0].replaceChildren(
    ...columns.map(({ title, form }, place) => {
      const heading = make("th", { className: form });
      heading.append(make("button", { textContent: title }));
      heading.onclick = () => {
        order = { place, sign: order?.place === place ? -order.sign : 1 };
        apply();
      };
      return heading;
    }),
  );
  for (const control of controls) {
    control.autocomplete = "off";
    control.addEventListener("input", apply);
  }
  element("search").addEventListener("paste", pasteIds);
  element("previous").onclick = () => draw((start -= PAGE));
  element("next").onclick = () => draw((start += PAGE));
  element("clear")?.addEventListener("click", () => restore(null));
  element("copy")?.addEventListener("click", () => copyIds(found));
  element("download")?.addEventListener("click", () => download(found));
  for (const link of document.querySelectorAll("a[data-length]")) {
    link.addEventListener("click", () => {
      restore(null);
      if (link.dataset.length) element("length").value = link.dataset.length;
      else element("listed-only").checked = true;
      apply();
    });
  }
  addEventListener("hashchange", remember);
  addEventListener("beforeprint", () => layOutForPaper(found));
  document.querySelector(".static").hidden = true;
  for (const part of document.querySelectorAll(".controls, #tools")) part.hidden = false;
  restore(history.state);
})();
