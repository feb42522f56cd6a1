import { useState } from "preact/hooks";
import { withQuery } from "../api";
import { duration, moment } from "../format";
import { useLive } from "../live";
import { Pager } from "../parts/controls";
import { Empty, WhenLoaded } from "../parts/notices";
import { Badge } from "../parts/status";
import { List } from "../parts/table";
import { viewLink } from "../route";
import type { Run } from "../types";

const PAGE = 50;

export function History({ pattern }: { pattern: string }) {
  const [offset, setOffset] = useState(0);
  const page = useLive<{ runs: Run[]; more: boolean }>(withQuery(`history/${pattern}`, { limit: PAGE, offset }));
  return (
    <WhenLoaded from={page}>
      {({ runs, more }) => {
        if (runs.length === 0) return <Empty title="Nothing has run yet" />;
        const longest = Math.max(0.001, ...runs.map(({ seconds }) => seconds));
        return (
          <>
            <List headings={["Started", "View", "Outcome", "Duration", "Rows", "Reason"]}>
              {runs.map((run, index) => (
                <tr key={index}>
                  <td class="muted">{moment(run.started)}</td>
                  <td>
                    <a href={viewLink(run.view, "logs")}>{run.view}</a>
                  </td>
                  <td>
                    <Badge status={run.outcome} />
                  </td>
                  <td>
                    <span class="row">
                      <span class="count">{duration(run.seconds)}</span>
                      <i class="span" style={{ width: `${(80 * run.seconds) / longest}px` }} />
                    </span>
                  </td>
                  <td class="count">{run.rows?.toLocaleString()}</td>
                  <td class="prose muted">{run.reason}</td>
                </tr>
              ))}
            </List>
            <Pager offset={offset} size={PAGE} shown={runs.length} more={more} onMove={setOffset} />
          </>
        );
      }}
    </WhenLoaded>
  );
}
