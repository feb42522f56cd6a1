// A view's partitions, as a calendar and as a list.
import { useEffect, useState } from "preact/hooks";
import { withQuery } from "../api";
import { moment, size } from "../format";
import { useLive } from "../live";
import { Pager } from "../parts/controls";
import { WhenLoaded } from "../parts/notices";
import { Badge, describeCounts, StatusFilter } from "../parts/status";
import { List } from "../parts/table";
import { linkWith, type Route, viewLink } from "../route";
import type { Calendar, Definition, PartitionPage, ViewSummary } from "../types";

const PAGE = 50;
const MONTHS = Array.from({ length: 12 }, (_, month) => month);
const MONTH_NAME = new Intl.DateTimeFormat(undefined, { month: "short", timeZone: "UTC" });

/** The part of a pattern that picks a day or month, where the time is parameter number `position`. */
function patternOf(period: string, position: number, type: string): string {
  return "*/".repeat(position) + (type === "hour" ? `${period}T00..${period}T23` : period);
}

function Year({
  calendar,
  position,
  type,
  chosen,
}: {
  calendar: Calendar;
  position: number;
  type: string;
  chosen?: string;
}) {
  const periods = new Map(calendar.periods.map((each) => [each.period, each]));
  const cell = (period: string, label: string | number, column?: number) => {
    const known = periods.get(period);
    const partition = patternOf(period, position, type);
    const title = `${period}: ${known ? describeCounts(known.counts) : "not built"}`;
    return (
      <a
        key={period}
        class={known?.status}
        style={{ gridColumnStart: column }}
        href={linkWith({ partition })}
        title={title}
        aria-label={title}
        aria-current={partition === chosen}
        tabIndex={-1} // the list below is the keyboard's way to a partition
      >
        {label}
      </a>
    );
  };
  return (
    <div class="calendar">
      {MONTHS.map((month) => {
        const first = new Date(Date.UTC(Number(calendar.year), month, 1));
        const length = new Date(Date.UTC(Number(calendar.year), month + 1, 0)).getUTCDate();
        const prefix = `${calendar.year}-${String(month + 1).padStart(2, "0")}`;
        if (type === "month") return cell(prefix, MONTH_NAME.format(first));
        return (
          <div key={prefix} class="month">
            <strong>{MONTH_NAME.format(first)}</strong>
            {Array.from({ length }, (_, day) =>
              cell(`${prefix}-${String(day + 1).padStart(2, "0")}`, day + 1, day ? undefined : first.getUTCDay() || 7),
            )}
          </div>
        );
      })}
    </div>
  );
}

export function Partitions({
  view,
  definition,
  query,
}: {
  view: ViewSummary;
  definition: Definition;
  query: Route["query"];
}) {
  const [offset, setOffset] = useState(0);
  useEffect(() => setOffset(0), [query.partition, query.status]);
  const timed = definition.parameters.some(({ type }) => ["date", "hour", "month"].includes(type));
  const calendar = useLive<Calendar>(timed ? withQuery(`calendar/${view.name}`, { year: query.year }) : undefined).data;
  const position = definition.parameters.findIndex(({ name }) => name === calendar?.parameter);
  const time = definition.parameters[position];
  const pattern = [view.name, query.partition].filter(Boolean).join("/");
  const page = useLive<PartitionPage>(
    withQuery(`views/${pattern}`, { status: query.status, order: "desc", limit: PAGE, offset }),
  );
  return (
    <>
      {time && calendar?.year && (
        <section class="card stack">
          <nav class="chips" aria-label="Year">
            {calendar.years.map((year) => (
              <a key={year} href={linkWith({ year })} aria-current={year === calendar.year}>
                {year}
              </a>
            ))}
          </nav>
          <Year calendar={calendar} position={position} type={time.type} chosen={query.partition} />
        </section>
      )}
      <StatusFilter counts={view.counts} chosen={query.status} />
      <WhenLoaded from={page}>
        {({ views, total }) => (
          <>
            <List headings={["Partition", "Status", "Built", "Rows", "Size", "Reason"]}>
              {views.map((each) => (
                <tr key={each.view}>
                  <td>
                    <a href={viewLink(each.view)}>{each.view.slice(view.name.length + 1)}</a>
                  </td>
                  <td>
                    <Badge status={each.status} /> {each.incomplete && <span class="tag">incomplete</span>}{" "}
                    {each.overdue && <span class="tag">overdue</span>}
                  </td>
                  <td class="muted">{each.builtAt && moment(Date.parse(each.builtAt) / 1000)}</td>
                  <td class="count">{each.rows?.toLocaleString()}</td>
                  <td class="count">{each.bytes !== undefined && size(each.bytes)}</td>
                  <td class="prose muted">{each.reason}</td>
                </tr>
              ))}
            </List>
            <Pager offset={offset} size={PAGE} shown={views.length} more={offset + PAGE < total} onMove={setOffset} />
          </>
        )}
      </WhenLoaded>
    </>
  );
}
