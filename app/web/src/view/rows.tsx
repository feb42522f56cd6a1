import { useState } from "preact/hooks";
import { withQuery } from "../api";
import { useLoaded } from "../live";
import { Pager } from "../parts/controls";
import { Empty, WhenLoaded } from "../parts/notices";
import { DataTable } from "../parts/table";
import { link } from "../route";
import type { Rows } from "../types";

const PAGE = 100;

export function ViewRows({ pattern, table, version }: { pattern: string; table: string; version: string }) {
  const [offset, setOffset] = useState(0);
  const page = useLoaded<Rows>(withQuery(`rows/${pattern}`, { limit: PAGE, offset }), version);
  const pig = `rows = LOAD '${table}' USING org.apache.hive.hcatalog.pig.HCatLoader();\nDUMP rows;\n`;
  return (
    <>
      <div class="row">
        <span class="muted">Query this table in</span>
        <a href={link("editor", { language: "pig", text: pig })}>Pig</a>
        <a href={link("editor", { language: "sql", text: `SELECT * FROM ${table}\n` })}>SQL</a>
      </div>
      <WhenLoaded from={page}>
        {({ columns, rows, more }) => (
          <>
            {rows.length > 0 ? <DataTable columns={columns} rows={rows} /> : <Empty title="No rows" />}
            <Pager offset={offset} size={PAGE} shown={rows.length} more={more} onMove={setOffset} />
          </>
        )}
      </WhenLoaded>
    </>
  );
}
