// Results as a file that is safe to open in a spreadsheet.
import type { Rows } from "./types";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const FORMULA = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;

function cell(value: string | null): string {
  if (value === null) return "";
  if (NUMBER.test(value)) return value;
  // Where the separator is a semicolon, a spreadsheet may start a new cell after one, in spite of the quotes.
  const text = (FORMULA.test(value) ? `'${value}` : value).replace(/([;\t\r\n][ "]*)([=+\-@])/g, "$1'$2");
  return `"${text.replaceAll('"', '""')}"`;
}

export function downloadCsv({ columns, rows }: Rows, name: string) {
  const lines = [columns.map((column) => column.name), ...rows].map((row) => `${row.map(cell).join(",")}\r\n`);
  const anchor = document.createElement("a");
  // The byte order mark tells Excel that this is UTF-8.
  anchor.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  anchor.download = `${name}.csv`;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}
