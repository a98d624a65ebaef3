// Conveniences only: every page works without this script.

/** @type {Map<number, Intl.NumberFormat>} */
const numberFormats = new Map();
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} exact A decimal, which stays a string so that it is never rounded. */
function localNumber(exact) {
  const decimals = exact.split(".")[1]?.length ?? 0;
  const format =
    numberFormats.get(decimals) ??
    new Intl.NumberFormat(undefined, { minimumFractionDigits: decimals });
  numberFormats.set(decimals, format);
  return format.format(/** @type {`${number}`} */ (exact));
}

/** @param {HTMLTableElement} table */
function rowCheckboxes(table) {
  return [...table.querySelectorAll("input")].filter((box) => box.matches("td.select :enabled"));
}

for (const data of document.querySelectorAll("data")) {
  if (/^-?\d+(\.\d+)?$/.test(data.value)) data.textContent = localNumber(data.value);
}

for (const time of document.querySelectorAll("time")) {
  const format = time.dateTime.includes("T") ? timeFormat : dayFormat;
  time.textContent = format.format(new Date(time.dateTime));
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  const table = target.closest("table");
  const all = table?.querySelector("[data-select-all]");
  if (!table || !(all instanceof HTMLInputElement)) return;
  const boxes = rowCheckboxes(table);
  if (target === all) for (const box of boxes) box.checked = all.checked;
  all.checked = boxes.length > 0 && boxes.every((box) => box.checked);
  all.indeterminate = !all.checked && boxes.some((box) => box.checked);
});

// Arrow keys move between rows' checkboxes, so that a batch can be picked with Space alone.
document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const box = event.target;
  if (!step || !(box instanceof HTMLInputElement)) return;
  const table = box.closest(".select")?.closest("table");
  if (!table) return;
  event.preventDefault();
  const boxes = rowCheckboxes(table);
  boxes[boxes.indexOf(box) + step]?.focus();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  const button = target instanceof Element && target.closest("[data-copy]");
  if (!button) return;
  await navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "");
  button.ariaLabel = "Copied";
  setTimeout(() => (button.ariaLabel = "Copy"), 1500);
});
