// A number's cell has its exact value as its title. Unknown values stay last in both directions.
for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => {
    const body = header.closest("table").tBodies[0];
    const state = header.getAttribute("aria-sort");
    const descending = state ? state === "ascending" : header.classList.contains("number");
    const keyed = [...body.rows].map((row) => {
      const cell = row.cells[header.cellIndex];
      const value = cell.title ? Number(cell.title) : cell.textContent;
      return { row, value, unknown: cell.classList.contains("unknown") };
    });
    const compare = (a, b) =>
      typeof a === "number" && typeof b === "number"
        ? a - b
        : String(a).localeCompare(String(b), "en", { numeric: true });
    keyed.sort((a, b) => a.unknown - b.unknown || compare(a.value, b.value) * (descending ? -1 : 1));
    body.append(...keyed.map(({ row }) => row));
    for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  });
}
