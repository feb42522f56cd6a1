// One view, or one of its partitions.
import { useContext, useRef } from "preact/hooks";
import { withQuery } from "../api";
import { Reloads, useLive, useLoaded } from "../live";
import { Tabs } from "../parts/controls";
import { Icon } from "../parts/icon";
import { Empty, WhenLoaded } from "../parts/notices";
import { Badge } from "../parts/status";
import { steer } from "../parts/steer";
import { link, linkWith, type Route } from "../route";
import type { Definition, PartitionPage, ViewSummary } from "../types";
import { Backfill } from "./backfill";
import { History } from "./history";
import { ColumnLineage } from "./lineage";
import { Log } from "./log";
import { Overview } from "./overview";
import { Partitions } from "./partitions";
import { ViewRows } from "./rows";
import { Script } from "./script";

interface Props {
  name: string;
  views: ViewSummary[];
  query: Route["query"];
}

function Actions({ view, definition, pattern }: { view: ViewSummary; definition?: Definition; pattern: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const busy = view.counts.transforming || view.counts.retrying || (!view.paused && view.counts.waiting);
  const act = (action: Parameters<typeof steer>[0], label: string, question?: string) => (
    <button type="button" onClick={() => (!question || confirm(question)) && steer(action, pattern)}>
      {label}
    </button>
  );
  return (
    <div class="row wrap">
      {!!busy && act("cancel", "Cancel")}
      {!view.paused && act("pause", "Pause")}
      {act("rollback", "Roll back", `Return ${pattern} to its previous data?`)}
      {act("invalidate", "Invalidate", `Mark ${pattern} as stale, so that it is built again?`)}
      {!!definition?.parameters.length && (
        <>
          <button type="button" onClick={() => dialog.current?.showModal()}>
            Backfill…
          </button>
          <dialog ref={dialog} aria-label="Backfill">
            <Backfill definition={definition} onClose={() => dialog.current?.close()} />
          </dialog>
        </>
      )}
      <button type="button" class="primary" onClick={() => steer("materialize", pattern)}>
        <Icon name="play" /> Materialize
      </button>
    </div>
  );
}

export function ViewScreen({ name, views, query }: Props) {
  const view = views.find((each) => each.name === name);
  const pattern = query.partition ? `${name}/${query.partition}` : name;
  const definition = useLoaded<Definition>(
    view && withQuery(`definitions/${name}`),
    `${useContext(Reloads)} ${view?.status}`,
  );
  // The chosen partition, or else one of those that give the view its status.
  const status = query.partition ? undefined : view?.status;
  const partition = useLive<PartitionPage>(view && withQuery(`views/${pattern}`, { status, limit: 1, order: "desc" }))
    .data?.views[0];
  if (!view) return <Empty title={`There is no view ${name}`} />;

  const tab = query.tab ?? "overview";
  const computed = !["source", "table"].includes(view.kind);
  const tabs = ["overview", "partitions", "script", "rows", "history", "logs", "lineage"].filter(
    (each) => (each !== "partitions" || definition.data?.parameters.length) && (each !== "logs" || computed),
  );
  const section = (loaded: Definition) => {
    switch (tab) {
      case "partitions":
        return <Partitions view={view} definition={loaded} query={query} />;
      case "script":
        return <Script files={loaded.files} />;
      case "rows":
        return <ViewRows key={pattern} pattern={pattern} table={loaded.table} version={JSON.stringify(view.counts)} />;
      case "history":
        return <History key={pattern} pattern={pattern} />;
      case "logs":
        return partition ? <Log partition={partition} files={loaded.files} /> : <Empty title="Nothing has run yet" />;
      case "lineage":
        return <ColumnLineage name={name} column={query.column} />;
      default:
        return <Overview view={view} views={views} definition={loaded} partition={partition} />;
    }
  };
  return (
    <div class="page">
      <header class="row wrap">
        <h1>
          <a class="muted" href={link("views", { q: `${name.split("/")[0]}/` })}>
            {name.split("/")[0]}
          </a>
          <span class="muted">/</span>
          {name.split("/")[1]}
        </h1>
        {query.partition && (
          <a class="tag large" href={linkWith({ partition: undefined })} title="Show the whole view">
            {query.partition} ×
          </a>
        )}
        <Badge status={(query.partition && partition?.status) || view.status} />
        <span class="grow" />
        {computed && <Actions view={view} definition={definition.data} pattern={pattern} />}
      </header>
      {view.description && <p class="muted">{view.description}</p>}
      <Tabs names={tabs} chosen={tab} />
      <WhenLoaded from={definition}>{section}</WhenLoaded>
    </div>
  );
}
