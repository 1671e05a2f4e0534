// Part of table.js: the filtered rows on the clipboard, in a file and on paper.

const PRINTED = 1000; // rows, which is some forty sheets
const cutShort = rows.length < data.objects ? ` This file holds only the first ${whole(rows.length)} ${data.many}.` : "";

// As in ranking.csv: an apostrophe keeps a spreadsheet from taking text for a formula.
const guarded = (text) => (/^'*(?![-+]?\d*\.?\d*$)\s*[-=+@\t\r]/.test(text) ? `'${text}` : text);
const quoted = (text) => `"${guarded(text).replaceAll('"', '""')}"`;

function offList(some) {
  const count = some.filter((row) => !row.listed).length;
  return count && data.listed ? `, ${whole(count)} of them off the list` : "";
}

async function copyIds(some) {
  const cell = (id) => (/["\t\r\n]/.test(id) ? quoted(id) : guarded(id));
  try {
    await navigator.clipboard.writeText(some.map((row) => cell(row.cells[ID])).join("\n"));
    remark(`Copied ${whole(some.length)} ${some.length === 1 ? "id" : "ids"}${offList(some)}.${cutShort}`);
  } catch {
    remark("The browser does not allow copying here. Download the CSV instead.");
  }
}

function download(some) {
  const header = [...columns.map((column) => column.title), "On the list", "Reason"];
  const records = some.map((row) => [...row.cells, row.listed ? "yes" : "no", reason(row)]);
  const cell = (value) => (typeof value === "string" ? quoted(value) : (value ?? ""));
  const text = [header, ...records].map((record) => `${record.map(cell).join(",")}\r\n`).join("");
  const file = new Blob(["\ufeff", text], { type: "text/csv" }); // without the mark, Excel misreads accents
  make("a", { href: URL.createObjectURL(file), download: "list.csv" }).click();
  remark(`Saved ${whole(some.length)} of the ${whole(data.objects)} ${data.many}${offList(some)}.${cutShort}`);
}

// With no filter set, the list is printed. Columns that do not fit across a sheet follow in further tables.
function layOutForPaper(some) {
  const paper = element("on-paper");
  if (!paper) return;
  const query = element("search").value.trim();
  const names = filters().map((filter) => filter.name);
  if (query) names.push(`the search “${query.slice(0, 200)}”`);
  let what = `that pass the filters (${names.join("; ")})`;
  let total = some.length;
  if (!names.length && data.listed) {
    [what, total, some] = ["on the list", data.listed, some.filter((row) => row.listed)];
  } else if (!names.length) {
    [what, total, some] = ["in the ranking", data.objects, some.slice(0, PAGE)];
  }
  some = some.slice(0, PRINTED);
  const share = some.length < total ? `The first ${whole(some.length)} of the` : "All";
  const rest = `Of all ${whole(data.objects)}, ${whole(data.objects - some.length)} are left out; ranking.csv has them.`;
  const note = (textContent) => make("p", { className: "small lead", textContent });
  paper.replaceChildren(note(`${share} ${whole(total)} ${data.many} ${what} are shown. ${rest}`));
  data.bands.forEach(({ places, widths }, band) => {
    if (band) paper.append(note(`The same ${data.many}, further columns (${band + 1} of ${data.bands.length}).`));
    const printed = paper.appendChild(make("table", { className: "objects fixed printed" }));
    const headings = printed.createTHead().insertRow();
    places.forEach((place, i) => {
      const heading = headings.appendChild(make("th", { className: columns[place].form }));
      heading.append(...columns[place].parts.flatMap((part) => [part, make("wbr")]));
      heading.style.width = `${widths[i]}%`;
    });
    printed.createTBody().append(...some.flatMap((row) => tableRows(row, places, band === 0)));
  });
}
