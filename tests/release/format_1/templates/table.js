// Searches, sorts and pages the table of objects. Cells are set as text, never as markup.
(() => {
  const PAGE = 25;
  const element = (id) => document.getElementById(id);
  const table = element("object-table");
  if (!table) return; // a user's template may leave the table out
  // Each row starts with 1 if it is on the list, then has one cell per column.
  const { columns, rows } = JSON.parse(element("object-data").textContent);
  const collator = new Intl.Collator("en", { numeric: true });
  const whole = (count) => count.toLocaleString("en");
  const empty = (value) => value === null || value === "";
  let found = rows;
  let start = 0;

  function shown(value, form) {
    if (empty(value)) return "–";
    if (form === "text") return value;
    if (form === "share") {
      if (value > 0 && value <= 0.005) return "<1%";
      return value >= 0.995 && value < 1 ? ">99%" : `${Math.round(100 * value)}%`;
    }
    if (Math.abs(value) >= 1e4 && Math.abs(value) < 1e12) return whole(Math.round(value));
    const rounded = Number(value.toPrecision(4));
    return rounded && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
  }

  function draw() {
    const page = found.slice(start, start + PAGE);
    table.tBodies[0].replaceChildren();
    for (const [listed, ...cells] of page) {
      const row = table.tBodies[0].insertRow();
      row.classList.toggle("listed", listed === 1);
      cells.forEach((value, i) => {
        const cell = row.insertCell();
        cell.textContent = shown(value, columns[i].form);
        cell.className = columns[i].form + (cell.textContent.length > 22 ? " long" : "");
      });
    }
    element("status").textContent = page.length
      ? `${whole(start + 1)} to ${whole(start + page.length)} of ${whole(found.length)}`
      : "No match";
    element("previous").disabled = start === 0;
    element("next").disabled = start + PAGE >= found.length;
  }

  function search() {
    const text = element("search").value.trim().toLowerCase();
    const listedOnly = element("listed-only")?.checked;
    const matches = (cell) => typeof cell === "string" && cell.toLowerCase().includes(text);
    found = rows.filter((row) => (row[0] || !listedOnly) && row.some(matches));
    start = 0;
    draw();
  }

  function sort(heading, place, form) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = form === "text" ? collator.compare : (a, b) => a - b;
    rows.sort((a, b) => empty(a[place]) - empty(b[place]) || sign * compare(a[place], b[place]));
    search();
  }

  table.tHead.rows[0].replaceChildren(
    ...columns.map(({ title, form }, i) => {
      const heading = Object.assign(document.createElement("th"), { className: form });
      const button = Object.assign(document.createElement("button"), { textContent: title });
      heading.append(button);
      heading.onclick = () => sort(heading, i + 1, form);
      return heading;
    }),
  );
  element("search").oninput = search;
  element("listed-only")?.addEventListener("change", search);
  element("previous").onclick = () => draw((start -= PAGE));
  element("next").onclick = () => draw((start += PAGE));
  document.querySelector(".static").hidden = true;
  document.querySelector(".controls").hidden = false;
  search();
})();
