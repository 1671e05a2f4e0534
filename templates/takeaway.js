// Part of table.js: the filtered rows on the clipboard, in a file and on paper.

const PRINTED = 1000; // rows, which is some forty sheets

// As in ranking.csv: an apostrophe keeps a spreadsheet from taking text for a formula.
const guarded = (text) => (/^'*(?![-+]?\d*\.?\d*$)\s*[-=+@\t\r]/.test(text) ? `'${text}` : text);
const forFile = (value) => (typeof value === "string" ? guarded(value) : (value ?? ""));

function taken(some) {
  const count = some.filter((row) => !row.listed).length;
  return `${count && data.listed ? `, ${whole(count)} of them off the list` : ""}. ${cutShort()}`.trim();
}

async function copyIds() {
  const some = table.getData("active");
  const cell = (id) => (/["\t\r\n]/.test(id) ? `"${guarded(id).replaceAll('"', '""')}"` : guarded(id));
  try {
    await navigator.clipboard.writeText(some.map((row) => cell(row.cells[ID])).join("\n"));
    remark(`Copied ${whole(some.length)} ${some.length === 1 ? "id" : "ids"}${taken(some)}`);
  } catch {
    remark("The browser does not allow copying here. Download the CSV instead.");
  }
}

function download() {
  const some = table.getData("active");
  table.download("csv", "list.csv", { bom: true }); // without the mark, Excel misreads accents
  remark(`Saved ${whole(some.length)} of the ${whole(data.objects)} ${data.many}${taken(some)}`);
}

// With no filter set, the list is printed. Columns that do not fit across a sheet follow in further tables.
function layOutForPaper() {
  const query = value("search");
  const names = filters().map((filter) => filter.name);
  if (query) names.push(`the search “${query.slice(0, 200)}”`);
  if (best()) names.push(`the best ${best()}`);
  let some = table.getData("active");
  let [what, total] = [`that pass the filters (${names.join("; ")})`, some.length];
  if (!names.length && data.listed) {
    [what, total, some] = ["on the list", data.listed, some.filter((row) => row.listed)];
  } else if (!names.length) {
    [what, total, some] = ["in the ranking", data.objects, some.slice(0, PAGE)];
  }
  some = some.slice(0, PRINTED);
  const share = some.length < total ? `The first ${whole(some.length)} of the` : "All";
  const note = (textContent) => make("p", { className: "small lead", textContent });
  const further = (band) => note(`The same ${data.many}, further columns (${band + 1} of ${data.bands.length}).`);
  const lead = note(`${share} ${whole(total)} ${data.many} ${what} are shown. ${names.length ? cutShort() : ""}`);
  element("on-paper")?.replaceChildren(
    ...data.bands.flatMap((places, band) => [band ? further(band) : lead, plainTable(some, places, data.explains && !band)]),
  );
}
