import { useEffect, useState } from "preact/hooks";
import { total } from "../format";
import { matching, Pager, Search } from "../parts/controls";
import { Empty } from "../parts/notices";
import { Badge, countViews, StatusBar, StatusFilter } from "../parts/status";
import { List } from "../parts/table";
import { type Route, viewLink } from "../route";
import type { ViewSummary } from "../types";

const PAGE = 100;

export function ViewsScreen({ views, query }: { views: ViewSummary[]; query: Route["query"] }) {
  const [offset, setOffset] = useState(0);
  useEffect(() => setOffset(0), [query.q, query.status]);
  const found = matching(views, query);
  const page = found.slice(offset, offset + PAGE);
  return (
    <div class="page">
      <header class="row wrap">
        <h1>Views</h1>
        <Search text={query.q} />
        <StatusFilter counts={countViews(views)} chosen={query.status} />
      </header>
      {found.length === 0 ? (
        <Empty title="No view matches" />
      ) : (
        <List headings={["View", "Status", "Kind", "Partitions", "Description"]}>
          {page.map((view) => (
            <tr key={view.name}>
              <td>
                <a href={viewLink(view.name)}>{view.name}</a>
              </td>
              <td>
                <Badge status={view.status} /> {view.paused && <span class="tag">paused</span>}
              </td>
              <td>
                <span class="tag">{view.kind}</span>
              </td>
              <td>
                <span class="row">
                  <StatusBar counts={view.counts} /> <span class="count">{total(view.counts).toLocaleString()}</span>
                </span>
              </td>
              <td class="prose muted">{view.description}</td>
            </tr>
          ))}
        </List>
      )}
      <Pager offset={offset} size={PAGE} shown={page.length} more={offset + PAGE < found.length} onMove={setOffset} />
    </div>
  );
}
