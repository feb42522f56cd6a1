// Statuses are always given in words as well as colours.
import { total } from "../format";
import { linkWith } from "../route";
import { type Counts, STATUSES, type ViewSummary } from "../types";

export const Badge = ({ status }: { status: string }) => <span class={`badge ${status}`}>{status}</span>;

const present = (counts: Counts) => STATUSES.filter((status) => counts[status]);

export const describeCounts = (counts: Counts) =>
  present(counts)
    .map((status) => `${counts[status]?.toLocaleString()} ${status}`)
    .join(", ");

export function StatusBar({ counts }: { counts: Counts }) {
  return (
    <span class="status-bar" role="img" aria-label={describeCounts(counts)} title={describeCounts(counts)}>
      {present(counts)
        .reverse()
        .map((status) => (
          <i key={status} class={status} style={{ flexGrow: counts[status] }} />
        ))}
    </span>
  );
}

/** Links that set `status` in the address. */
export function StatusFilter({ counts, chosen }: { counts: Counts; chosen?: string }) {
  return (
    <nav class="chips" aria-label="Filter by status">
      <a href={linkWith({ status: undefined })} aria-current={!chosen}>
        all <b>{total(counts).toLocaleString()}</b>
      </a>
      {STATUSES.filter((status) => counts[status] || status === chosen).map((status) => (
        <a key={status} class={status} href={linkWith({ status })} aria-current={status === chosen}>
          <i /> {status} <b>{(counts[status] ?? 0).toLocaleString()}</b>
        </a>
      ))}
    </nav>
  );
}

/** How many views have each status. */
export function countViews(views: ViewSummary[]): Counts {
  const counts: Counts = {};
  for (const { status } of views) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}
