// The table of objects, on Tabulator. Cells are set as text, never as markup. A user's template may leave out any control.
(async () => {
  const element = (id) => document.getElementById(id);
  const value = (id) => element(id)?.value.trim() ?? "";
  const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
  const whole = (count) => count.toLocaleString("en");
  const empty = (cell) => cell === null || cell === "";
  const remark = (text) => element("remark")?.replaceChildren(text);

  {% include "page.js" %}

  if (!element("object-table")) return;
  const data = JSON.parse(element("object-data").textContent);
  const { columns } = data;
  const RANK = 0;
  const ID = 1;
  const PAGE = 25; // rows fill about one screen

  function unpacked(chunk) {
    if (typeof chunk !== "string") return chunk;
    const letters = atob(chunk);
    const bytes = new Uint8Array(letters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
    return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  }

  // The list comes first, best-ranked first, and only its rows have marks and lines.
  const rows = [];
  const NONE = [];
  for (const chunk of await Promise.all(data.chunks.map(unpacked))) {
    for (let at = 0; at < chunk.whys.length; at++) {
      const cells = chunk.cells.map((column) => column[at]);
      const [marks, lines] = [chunk.marks[at] ?? NONE, chunk.lines[at]?.split(";") ?? NONE];
      rows.push({ id: rows.length, order: rows.length, listed: at < chunk.marks.length, cells, marks, lines, chunk, at });
    }
  }

  {% include "cells.js" %}
  {% include "filters.js" %}
  {% include "why.js" %}
  {% include "takeaway.js" %}

  const { compare } = new Intl.Collator("en", { numeric: true });

  function definition({ title, form }, place) {
    const ordered = form === "text" ? compare : (a, b) => a - b;
    return {
      field: `cells.${place}`,
      title: `${place}`, // Tabulator would take the real one for markup
      titleFormatter: () => make("button", { textContent: title }), // which the keyboard reaches
      titleDownload: guarded(title),
      accessorDownload: forFile,
      cssClass: form,
      frozen: place <= ID,
      maxInitialWidth: Math.min(place === ID ? 0.45 * innerWidth : Infinity, 300),
      variableHeight: true,
      sorter: (a, b, _a, _b, _column, way) => (empty(a) - empty(b)) * (way === "asc" ? 1 : -1) || ordered(a, b),
      formatter(cell) {
        cell.getElement().classList.toggle("met", cell.getData().marks.includes(place));
        return make("span", { textContent: shown(cell.getData(), place) });
      },
    };
  }

  const inFile = (field, title, text) => ({ field, title, visible: false, download: true, accessorDownload: text });
  const BY_PLACE = [{ column: "order", dir: "asc" }];
  document.querySelector(".static").hidden = true;
  const table = new Tabulator("#object-table", {
    data: rows,
    columns: [
      ...columns.map(definition),
      inFile("listed", "On the list", (listed) => (listed ? "yes" : "no")),
      inFile("at", "Reason", (_, row) => guarded(reason(row))),
      { field: "order", visible: false, sorter: (a, b) => a - b },
    ],
    initialSort: BY_PLACE,
    columnDefaults: { resizable: false },
    layout: "fitDataFill",
    renderVertical: "basic",
    pagination: true,
    paginationSize: PAGE,
    paginationButtonCount: 3,
    paginationCounter: (_size, first, _page, total) => status(first, total),
    keybindings: false, // they would take Home, End and the arrows from the page
    rowFormatter(row) {
      row.getElement().classList.toggle("listed", row.getData().listed);
      if (!row.getElement().querySelector(".why")) row.getElement().append(why(row.getData()));
    },
  });

  function status(first, total) {
    const last = Math.min(first + PAGE - 1, total);
    element("status")?.replaceChildren(total ? `${whole(first)} to ${whole(last)} of ${whole(total)}` : "No match");
    return "";
  }

  function apply() {
    const { passing, exact, remarks } = selection();
    for (const row of rows) row.order = exact.includes(row) ? -1 : row.id;
    table.setFilter((row) => passing.has(row.id));
    remark(remarks.join(" "));
    remember();
  }

  // Browsers restore controls after Back at no fixed moment, so the page keeps their state itself.
  const controls = [...document.querySelectorAll(".controls input, .controls select")];
  const kept = (control) => (control.type === "checkbox" ? "checked" : "value");

  function remember() {
    const order = table.getSorters().map(({ field, dir }) => ({ column: field, dir }));
    history.replaceState({ order, values: controls.map((control) => control[kept(control)]) }, "");
  }

  function restore(state) {
    controls.forEach((control, i) => (control[kept(control)] = state?.values[i] ?? ""));
    table.blockRedraw();
    table.setSort(state?.order ?? BY_PLACE);
    apply();
    table.restoreRedraw();
  }

  // A link names a control, by its id or its column's title, and what to set it to.
  function follow({ filter, value: wanted }) {
    const control = choices.find(({ place }) => columns[place].title === filter)?.control;
    restore(null);
    const target = control ?? element(filter) ?? element("search");
    target[kept(target)] = wanted;
    if (control && element("listed-only")) element("listed-only").checked = true;
    apply();
  }

  await new Promise((built) => table.on("tableBuilt", built));
  if (history.state) restore(history.state);
  hintAtOverflow();
  table.on("dataSorted", () => setTimeout(remember));
  table.on("headerClick", () => table.setPage(1));
  for (const control of controls) {
    control.autocomplete = "off";
    control.addEventListener("input", apply);
  }
  element("search")?.addEventListener("paste", pasteIds);
  element("clear")?.addEventListener("click", () => restore(null));
  element("copy")?.addEventListener("click", copyIds);
  element("download")?.addEventListener("click", download);
  addEventListener("click", ({ target }) => target.dataset?.filter && follow(target.dataset));
  addEventListener("hashchange", remember);
  addEventListener("beforeprint", layOutForPaper);
  document.querySelector(".controls")?.removeAttribute("hidden");
})();
