// Part of table.js: a row as text.

const LONG = 22; // characters; longer text wraps
const formats = columns.map(({ style: { decimals, grouped } }) => {
  if (decimals === null) return (value) => value.toExponential(2).replace(/e([-+])(\d)$/, "e$10$2");
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const { format } = new Intl.NumberFormat("en", { ...digits, useGrouping: grouped });
  return (value) => format(Number(value.toFixed(decimals)) + 0); // rounded as on page 1, and never to "-0"
});

function shown(row, place) {
  const value = row.cells[place];
  if (empty(value)) return "–";
  if (columns[place].form === "text") return value;
  if (columns[place].form !== "share") return formats[place](value);
  if (value > 0 && value <= 0.005) return "<1%";
  return value >= 0.995 && value < 1 ? ">99%" : `${Math.round(100 * value)}%`;
}

function reason({ chunk, at }) {
  const [sentence, ...values] = chunk.whys[at];
  return chunk.sentences[sentence].map((piece, i) => piece + (values[i] ?? "")).join("");
}

// Some rows in the columns at these places, for paper and for the rows that a reason cites.
function plainTable(some, places, withReasons) {
  const table = make("table", { className: "objects printed" });
  const headings = table.createTHead().insertRow();
  for (const { form, parts } of places.map((place) => columns[place])) {
    headings.appendChild(make("th", { className: form })).append(...parts.flatMap((part) => [part, make("wbr")]));
  }
  const body = table.createTBody();
  for (const row of some) {
    const line = body.appendChild(make("tr", { className: row.listed ? "listed" : "" }));
    for (const place of places) {
      const cell = line.appendChild(make("td", { className: columns[place].form, textContent: shown(row, place) }));
      cell.classList.toggle("long", cell.textContent.length > LONG);
      cell.classList.toggle("met", row.marks.includes(place));
    }
    if (withReasons && reason(row)) {
      const below = body.appendChild(make("tr", { className: `why ${line.className}` }));
      below.append(make("td", { colSpan: places.length, textContent: reason(row) }));
      line.classList.add("explained");
    }
  }
  return table;
}
