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

function reason(row) {
  const [sentence, ...values] = data.whys[row.place];
  return data.sentences[sentence].map((piece, i) => piece + (values[i] ?? "")).join("");
}

// One row of cells, and below it the reason.
function tableRows(row, places, withReason) {
  const line = make("tr");
  for (const place of places) {
    const cell = line.appendChild(make("td", { className: columns[place].form, textContent: shown(row, place) }));
    cell.classList.toggle("long", cell.textContent.length > LONG);
    cell.classList.toggle("met", row.marks.includes(place));
  }
  const lines = [line];
  if (withReason && reason(row)) {
    line.classList.add("explained");
    lines.push(make("tr", { className: "why" }));
    lines[1].appendChild(make("td", { colSpan: places.length })).append(make("div", { textContent: reason(row) }));
  }
  for (const own of lines) own.classList.toggle("listed", row.listed);
  return lines;
}
