// The columns of tables.

const CELLS = "td,th,[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]";
const tableOf = (element) => closest(element, (each) => each.matches("table,[role=table],[role=grid],[role=treegrid]"));
const cellsOf = (row) => (row.matches("tr") ? row.cells : row.querySelectorAll(CELLS));

function headerRowOf(table) {
  const rows = [...(table.tHead?.rows ?? [])];
  if (rows.length) return rows.findLast((row) => row.querySelector("th")) ?? rows[0];
  const first = table.querySelector("tr,[role=row]");
  const cells = first ? [...cellsOf(first)] : [];
  const headers = cells.filter((cell) => cell.matches("th,[role=columnheader]"));
  return headers.length >= Math.max(2, cells.length - 1) ? first : null;
}

const SORT_ARROWS = /\s*[▲▼↑↓⇅↕]+/g;
const headerText = (cell) =>
  piecesOf(cell)
    .find((piece) => hasLetters(piece.text))
    ?.text.replace(SORT_ARROWS, "") ?? "";

// The header text of each column, with a spanning header repeated.
const headersOf = memoized((table) => {
  const row = table && headerRowOf(table);
  return row ? [...cellsOf(row)].flatMap((cell) => Array(cell.colSpan ?? 1).fill(headerText(cell))) : [];
});

function columnOf(element) {
  const cell = closest(element, (each) => each.matches(CELLS));
  const row = cell?.closest("tr,[role=row]");
  if (!row || row.closest("thead")) return "";
  let index = 0;
  for (const other of cellsOf(row)) {
    if (other === cell) break;
    index += other.colSpan ?? 1;
  }
  return headersOf(tableOf(cell))[index] ?? "";
}
