// Part of table.js: which rows are shown.

const MENU = 30; // values can be picked from a menu; more are typed, with suggestions
const NAMED = 5; // ids fit in a remark
const placesOf = (wanted) => [...columns.keys()].filter((place) => wanted(columns[place]));
const textPlaces = placesOf((column) => column.searched && column.form === "text");
const numberPlaces = placesOf((column) => column.form !== "text");

const choices = placesOf((column) => column.choice).map((place) => {
  const values = [...new Set(rows.map((row) => row.cells[place]))].filter((value) => !empty(value)).sort();
  const options = values.map((value) => new Option(value, value));
  const label = make("label", { textContent: `${columns[place].title} ` });
  const control = label.appendChild(make(values.length <= MENU ? "select" : "input"));
  if (values.length <= MENU) {
    control.append(new Option("any", ""), ...options);
  } else {
    const suggestions = label.appendChild(make("datalist", { id: `values-${place}` }));
    for (const option of options) suggestions.append(option);
    control.setAttribute("list", suggestions.id);
    control.placeholder = "any";
  }
  control.id = `choice-${place}`;
  element("choices")?.append(label);
  return { place, control };
});
element("range-column")?.append(
  ...numberPlaces.map((place) => new Option(columns[place].title, place === RANK ? "" : place)),
);

// The filters that are set, each with its test and its name for the printed page.
function filters() {
  const set = [];
  const add = (name, passes) => set.push({ name, passes });
  if (element("listed-only")?.checked) add("only the list", (row) => row.listed);
  const line = value("line");
  if (line) add(`line ${line}`, (row) => row.lines.includes(line));
  for (const { place, control } of choices) {
    const wanted = control.value.trim();
    if (wanted) add(`${columns[place].title} is ${wanted}`, (row) => String(row.cells[place]) === wanted);
  }
  const place = Number(value("range-column"));
  const unit = columns[place].form === "share" ? 100 : 1; // a share is typed as it is shown, in percent
  for (const [end, sign] of [["from", 1], ["to", -1]]) {
    const limit = value(`range-${end}`);
    const within = ({ cells }) => !empty(cells[place]) && sign * (cells[place] - limit / unit) >= 0;
    if (limit) add(`${columns[place].title} ${end} ${limit}`, within);
  }
  return set;
}

// A search box would join the lines and cells of a spreadsheet with spaces, which ids may hold themselves.
function pasteIds(event) {
  const ids = event.clipboardData.getData("text").split(/[\r\n\t]+/).filter((id) => id.trim());
  if (ids.length < 2) return;
  event.preventDefault();
  event.target.setRangeText(ids.join("; "), event.target.selectionStart, event.target.selectionEnd, "end");
  apply();
}

const folded = (text) => text.trim().toLowerCase();
const spaced = (text) => ` ${folded(text).split(/[^\p{L}\p{N}]+/u).join(" ").trim()} `;
const textOf = (row) => (row.text ??= textPlaces.map((place) => row.cells[place].toLowerCase()).join("\n"));
const wordsOf = (row) => (row.words ??= spaced(textOf(row)));
const byCell = new Map(); // for a column's place, the rows with each text

function withCell(place, text) {
  if (!byCell.has(place)) {
    const index = new Map();
    for (const row of rows) {
      const key = folded(row.cells[place]);
      index.get(key)?.push(row) ?? index.set(key, [row]);
    }
    byCell.set(place, index);
  }
  return byCell.get(place).get(folded(text)) ?? [];
}

// One of several names must match in full, or id 12 would bring in 120 to 129: a whole cell, or else whole words.
function named(name) {
  for (const place of textPlaces) {
    if (withCell(place, name).length) return withCell(place, name);
  }
  const words = spaced(name);
  return words.trim() ? rows.filter((row) => wordsOf(row).includes(words)) : [];
}

// A single term matches any part of a text, or a number as it is shown or stored.
function containing(term) {
  const digits = term.replaceAll(",", "").replace("−", "-");
  const isNumber = /^[-−]?(\d{1,3}(,\d{3})+|\d*)(\.\d+)?(e[-+]?\d+)?%?$/.test(term);
  const equals = (row, place) => row.cells[place] === Number(digits) || shown(row, place).replaceAll(",", "") === digits;
  const matches = (row) => textOf(row).includes(term) || (isNumber && numberPlaces.some((place) => equals(row, place)));
  return rows.filter(matches);
}

function searched(query) {
  if (!query.trim()) return { hits: rows, missing: [] };
  const hits = containing(folded(query));
  if (hits.length) return { hits, missing: [] };
  const separator = [";", ","].find((mark) => query.includes(mark)) ?? /\s+/;
  const names = [...new Set(query.split(separator).map((name) => name.trim()))].filter(Boolean);
  const matched = names.map(named);
  const all = new Set(matched.flat());
  return { hits: rows.filter((row) => all.has(row)), missing: names.filter((_, i) => !matched[i].length) };
}

const best = () => Math.max(0, Math.floor(Number(value("best"))));

// Said wherever rows that this file lacks could have passed too.
function cutShort() {
  const onlyListed = (element("listed-only")?.checked || value("line")) && rows.length >= data.listed;
  const onlyBest = best() && best() <= rows.length - data.listed && !filters().length && !value("search");
  if (rows.length === data.objects || onlyListed || onlyBest) return "";
  return `Only the ${whole(rows.length)} ${data.many} in this file were searched; ranking.csv has all ${whole(data.objects)}.`;
}

// The ids of the rows to show, those whose id is the search itself, and what to say about them.
function selection() {
  const [query, active] = [value("search"), filters()];
  const { hits, missing } = searched(query);
  const passes = (row) => active.every((filter) => filter.passes(row));
  let found = hits.filter(passes);
  if (best()) found = found.sort((a, b) => a.cells[RANK] - b.cells[RANK]).slice(0, best());
  const remarks = searchRemarks(query ? hits.filter((row) => !passes(row)) : [], missing, active);
  if (query || active.length || best()) remarks.push(cutShort());
  const exact = query ? textPlaces.slice(0, 2).flatMap((place) => withCell(place, query)).slice(0, PAGE) : [];
  return { passing: new Set(found.map((row) => row.id)), exact, remarks: remarks.filter(Boolean) };
}

function searchRemarks(hidden, missing, active) {
  const some = (names) => names.slice(0, NAMED).join(", ") + (names[NAMED] ? ` and ${whole(names.length - NAMED)} more` : "");
  const ids = (own) => some(own.map((row) => row.cells[ID]));
  const offList = hidden.filter((row) => !row.listed && element("listed-only")?.checked);
  const filtered = offList.length ? hidden.filter((row) => row.listed) : hidden;
  const remarks = [];
  if (offList.length) remarks.push(`Found, but not on the list: ${ids(offList)}. Untick “Only the list” to see why.`);
  if (filtered.length) remarks.push(`Found, but filtered out (${active.map(({ name }) => name).join("; ")}): ${ids(filtered)}.`);
  if (missing.length) remarks.push(`Not found: ${some(missing)}.`);
  return remarks;
}
