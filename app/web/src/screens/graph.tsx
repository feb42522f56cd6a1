// The first screen: every view, and what needs attention.
import { withQuery } from "../api";
import { counted, duration, moment, total } from "../format";
import { Diagram } from "../graph/diagram";
import { related } from "../graph/layout";
import { type Package, packageOf, packagesOf, withNeighbours } from "../graph/packages";
import { useLive } from "../live";
import { Choice, matching, Search } from "../parts/controls";
import { Icon } from "../parts/icon";
import { Empty } from "../parts/notices";
import { Badge, countViews, StatusBar, StatusFilter } from "../parts/status";
import { steer } from "../parts/steer";
import { link, type Route, setQuery, viewLink } from "../route";
import type { PartitionPage, Run, Status, ViewSummary } from "../types";

const BOX = { width: 176, height: 74 };
const MOST_READABLE = 120;
const LISTED = 6;
const CONCERNS: [string, Status[]][] = [
  ["Failed", ["failed"]],
  ["Running", ["transforming", "retrying"]],
  ["Behind", ["stale", "blocked", "waiting"]],
];

interface Props {
  views: ViewSummary[];
  query: Route["query"];
}

function Concern({ title, statuses }: { title: string; statuses: Status[] }) {
  const { data } = useLive<PartitionPage>(withQuery("views", { status: statuses.join(), limit: LISTED }));
  if (!data?.total) return null;
  return (
    <section>
      <h2>
        {title} <span class="muted">{data.total.toLocaleString()}</span>
      </h2>
      {data.views.map(({ view, status, reason }) => (
        <a key={view} class="concern" href={viewLink(view, title === "Behind" ? undefined : "logs")}>
          <span class="row">
            <strong class="grow">{view}</strong> <Badge status={status} />
          </span>
          <small>{reason}</small>
        </a>
      ))}
    </section>
  );
}

function RecentRuns() {
  const runs = useLive<{ runs: Run[] }>(withQuery("history", { limit: LISTED })).data?.runs;
  return (
    <section>
      <h2>Recent runs</h2>
      {runs?.length === 0 && <small>Nothing has run yet.</small>}
      {runs?.map(({ view, outcome, started, seconds }, index) => (
        <a key={index} class={`concern ${outcome}`} href={viewLink(view, "history")}>
          <strong>{view}</strong>
          <small>
            <span class="state">{outcome}</span> · {duration(seconds)} · {moment(started)}
          </small>
        </a>
      ))}
    </section>
  );
}

function ViewBox({ view, faint }: { view: ViewSummary; faint: boolean }) {
  const [group, name] = view.name.split("/");
  const partitions = total(view.counts);
  return (
    <a
      class={`node ${view.status} ${faint ? "faint" : ""}`}
      href={viewLink(view.name)}
      title={view.description || view.name}
      aria-label={`${view.name}: ${view.status}`}
      draggable={false}
    >
      <span class="row">
        <small class="grow">{group}</small> <span class="tag">{view.kind}</span>
      </span>
      <strong>{name}</strong>
      <span class="row">
        <small class="state">{view.paused ? `${view.status}, paused` : view.status}</small>
        {partitions > 1 && <StatusBar counts={view.counts} />}
        {partitions > 1 && <small title={counted(partitions, "partition")}>{partitions.toLocaleString()}</small>}
      </span>
    </a>
  );
}

function PackageBox({ id, views, status }: Package) {
  return (
    <a
      class={`node package ${status}`}
      href={link("graph", { package: id })}
      aria-label={`Package ${id}: ${status}`}
      draggable={false}
    >
      <small>{counted(views.length, "view")}</small>
      <strong>{id}</strong>
      <span class="row">
        <small class="state">{status}</small> <StatusBar counts={countViews(views)} />
      </span>
    </a>
  );
}

function ViewsDiagram({ views, query }: Props) {
  const all = views.map((view) => ({ id: view.name, inputs: view.dependsOn, view }));
  const inScope = query.package ? views.filter(({ name }) => packageOf(name) === query.package) : views;
  const found = new Set(query.focus ? [query.focus] : matching(inScope, query).map(({ name }) => name));
  const connected = related(all, [...found]);
  const shown = query.package || connected.size > MOST_READABLE ? withNeighbours(views, found) : connected;
  if (shown.size === 0) return <Empty title="No view matches" />;
  return (
    <Diagram label="Views and their dependencies" boxes={all.filter(({ id }) => shown.has(id))} size={BOX}>
      {({ view }) => <ViewBox view={view} faint={!query.focus && !found.has(view.name)} />}
    </Diagram>
  );
}

export function GraphScreen({ views, query }: Props) {
  const packages = packagesOf(views);
  const scope = query.focus ?? query.package;
  const canGroup = packages.length > 1 && !scope && !query.q && !query.status;
  const level = canGroup ? (query.level ?? (views.length > MOST_READABLE ? "packages" : "views")) : "views";
  return (
    <div class="fill">
      <header class="toolbar">
        <h1>Graph</h1>
        {scope ? (
          <a class="tag large" href={link("graph")} title="Show the whole graph">
            {scope} ×
          </a>
        ) : (
          <>
            <Search text={query.q} />
            <StatusFilter counts={countViews(views)} chosen={query.status} />
          </>
        )}
        <span class="grow" />
        {canGroup && (
          <Choice
            label="Show"
            value={level}
            options={["views", "packages"]}
            onChange={(to) => setQuery({ level: to })}
          />
        )}
        <button type="button" class="primary" disabled={!views.length} onClick={() => steer("materialize", "*")}>
          <Icon name="play" /> Materialize all
        </button>
      </header>
      <div class="split">
        {views.length === 0 ? (
          <Empty title="No views yet">
            <a href={link("import")}>Import a file</a>, or declare a view in <code>views/PACKAGE/NAME.yaml</code>.
          </Empty>
        ) : level === "packages" ? (
          <Diagram label="Packages and their dependencies" boxes={packages} size={BOX}>
            {(each) => <PackageBox {...each} />}
          </Diagram>
        ) : (
          <ViewsDiagram views={views} query={query} />
        )}
        {views.length > 0 && (
          <aside class="concerns" aria-label="Activity">
            {CONCERNS.map(([title, statuses]) => (
              <Concern key={title} title={title} statuses={statuses} />
            ))}
            <RecentRuns />
          </aside>
        )}
      </div>
    </div>
  );
}
