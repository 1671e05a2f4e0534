// Part of table.js: a row's reason, which opens to its points and to the rows that it cites.

const STEPS = 12; // of a waterfall; smaller parts are summed in the last
const CITED = 25; // rows

function why(row) {
  const box = make("details", { className: "why" });
  box.append(make("summary", { textContent: reason(row) || "Its points" }));
  box.addEventListener("toggle", () => box.append(...waterfall(row), ...citedRows(row)), { once: true });
  return box;
}

function steps(row) {
  const all = data.parts.map((part, i) => ({ ...part, points: row.chunk.points[i][row.at] }));
  const given = all.filter(({ points }) => points).sort((a, b) => b.points - a.points);
  if (given.length <= STEPS) return given;
  const rest = given.splice(STEPS - 1);
  const points = rest.reduce((sum, step) => sum + step.points, 0);
  return [...given, { title: `${rest.length} others`, note: "", reads: [], points }];
}

function waterfall(row) {
  if (!data.parts.length) return [make("p", { textContent: "This result is from a release that kept no points." })];
  let score = 0;
  const bars = steps(row).map((step) => ({ ...step, from: score, to: (score += step.points) }));
  bars.push({ title: "Score", note: `Rank ${whole(row.cells[RANK])} of ${whole(data.objects)}`, reads: [], from: 0, to: score });
  const ends = bars.flatMap(({ from, to }) => [from, to]);
  const [low, span] = [Math.min(...ends), Math.max(...ends) - Math.min(...ends) || 1];
  const table = make("table", { className: "waterfall" });
  for (const { title, note, reads, from, to, points } of bars) {
    const [words, picture, figure] = [0, 1, 2].map(() => make("td"));
    const values = reads.map((place) => `${columns[place].title} ${shown(row, place)}`).join(", ");
    words.append(make("b", { textContent: title }), make("small", { textContent: values || note }));
    const bar = picture.appendChild(make("div", { className: points === undefined ? "total" : points < 0 ? "less" : "" }));
    bar.style.marginLeft = `${(100 * (Math.min(from, to) - low)) / span}%`;
    bar.style.width = `${(100 * Math.abs(to - from)) / span}%`;
    figure.textContent = `${points > 0 ? "+" : ""}${(to - from).toFixed(2).replace("-", "−")}`;
    table.insertRow().append(words, picture, figure);
  }
  const caption = `A scorer gives more points the higher it ranks the ${data.one}, and the more weight it has.`;
  return [table, make("p", { textContent: caption })];
}

function citedRows(row) {
  const names = Object.hasOwn(data.cited, row.cells[ID]) ? data.cited[row.cells[ID]] : [];
  const others = names.flatMap((name) => withCell(ID, name).filter((other) => other.cells[ID] === name)).slice(0, CITED);
  if (!others.length) return [];
  const table = plainTable([row, ...others], [...columns.keys()], false);
  for (const { cells } of table.tBodies[0].rows) {
    const link = make("a", { href: "#objects", textContent: cells[ID].textContent });
    Object.assign(link.dataset, { filter: "search", value: `${link.textContent};` });
    cells[ID].replaceChildren(link);
  }
  const more = names.length > others.length ? ` (${others.length} of ${whole(names.length)})` : "";
  const box = make("div", { className: "scroll cited" });
  box.append(table);
  return [make("p", { textContent: `This ${data.one}, and those that its reason cites${more}:` }), box];
}
