import type { ComponentChildren } from "preact";
import { isNumeric } from "../format";
import type { Rows } from "../types";

/** A table of things, with a heading for each column. */
export function List({ headings, children }: { headings: string[]; children: ComponentChildren }) {
  return (
    <div class="card scroll">
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} class={["Rows", "Size"].includes(heading) ? "count" : undefined}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Rows of data. `head` replaces the columns' names and types. */
export function DataTable({ columns, rows, head }: Omit<Rows, "more"> & { head?: ComponentChildren }) {
  const aligns = columns.map(({ type }) => (isNumeric(type) ? "number" : undefined));
  return (
    <div class="card scroll">
      <table class="data">
        <thead>
          <tr>
            {head ??
              columns.map(({ name, type }, index) => (
                <th key={index} class={aligns[index]}>
                  {name} <small>{type}</small>
                </th>
              ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column} class={aligns[column]}>
                  {cell ?? <em>null</em>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
