// What a view is, and why it has its status.
import { diffLines } from "diff";
import { withQuery } from "../api";
import { counted, moment, size } from "../format";
import { useLoaded } from "../live";
import { Failure } from "../parts/notices";
import { Badge, describeCounts, StatusBar } from "../parts/status";
import { List } from "../parts/table";
import { link, linkWith, viewLink } from "../route";
import type { Definition, Partition, ViewSummary } from "../types";

const CONTEXT_LINES = 3;

function Difference({ partition }: { partition: Partition }) {
  const { data } = useLoaded<{ built: string; current: string }>(withQuery(`changes/${partition.view}`), partition);
  if (!data?.built || data.built === data.current) return null;
  const lines = diffLines(data.built, data.current).flatMap(({ value, added, removed }) =>
    value
      .replace(/\n$/, "")
      .split("\n")
      .map((text) => ({ text, mark: added ? "+" : removed ? "-" : " " })),
  );
  const near = (index: number) =>
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some(({ mark }) => mark !== " ");
  return (
    <figure class="difference" aria-label="Changes since the last build">
      {lines.map(({ text, mark }, index) => {
        const Line = mark === "+" ? "ins" : mark === "-" ? "del" : "span";
        if (near(index)) return <Line key={index}>{`${mark} ${text}`}</Line>;
        return index > 0 && near(index - 1) ? <span class="muted">⋯</span> : null;
      })}
    </figure>
  );
}

function Reason({ partition }: { partition: Partition }) {
  const { view, status, reason, incomplete } = partition;
  if (status === "materialized" && !incomplete) return null;
  return (
    <section class={`card stack reason ${status}`}>
      <h2>
        Why {view} is {status === "materialized" ? "incomplete" : status}
      </h2>
      {status === "failed" ? <Failure text={reason} /> : <p>{reason}</p>}
      <Difference partition={partition} />
      {["failed", "retrying", "transforming"].includes(status) && <a href={viewLink(view, "logs")}>See the log</a>}
    </section>
  );
}

function Neighbours({ title, views }: { title: string; views: ViewSummary[] }) {
  return (
    <>
      <dt>{title}</dt>
      <dd>
        {views.length === 0 && <span class="muted">none</span>}
        {views.map(({ name, status }) => (
          <div key={name} class="row">
            <a class="grow" href={viewLink(name)}>
              {name}
            </a>
            <Badge status={status} />
          </div>
        ))}
      </dd>
    </>
  );
}

interface Props {
  view: ViewSummary;
  views: ViewSummary[];
  definition: Definition;
  partition?: Partition;
}

export function Overview({ view, views, definition, partition }: Props) {
  const parameters = definition.parameters.map((each) => ({
    ...each,
    description: "A parameter: one value per partition.",
  }));
  const fields = [...definition.fields, ...parameters];
  return (
    <div class="columns">
      <div class="stack">
        {partition && <Reason partition={partition} />}
        <List headings={["Field", "Type", "Description"]}>
          {fields.map(({ name, type, description }) => (
            <tr key={name}>
              <td>
                <a href={linkWith({ tab: "lineage", column: name })}>{name}</a>
              </td>
              <td>
                <code>{type}</code>
              </td>
              <td class="prose muted">{description}</td>
            </tr>
          ))}
          {fields.length === 0 && (
            <tr>
              <td colSpan={3} class="muted">
                No fields are known.
              </td>
            </tr>
          )}
        </List>
      </div>
      <dl class="card">
        <dt>Table</dt>
        <dd>
          <code>{definition.table}</code> <span class="tag">{view.kind}</span>
        </dd>
        <dt>Data</dt>
        <dd>
          <code>{definition.location}</code>
        </dd>
        {partition?.builtAt && (
          <>
            <dt>Built {partition.view.slice(view.name.length + 1)}</dt>
            <dd>
              {moment(Date.parse(partition.builtAt) / 1000)}
              <div class="muted">
                {partition.rows !== undefined && `${counted(partition.rows, "row")}, `}
                {size(partition.bytes ?? 0)}
              </div>
            </dd>
          </>
        )}
        {partition?.exports && <dt>Exports</dt>}
        {partition?.exports?.map(({ name, status, reason }) => (
          <dd key={name}>
            <div class="row">
              <span class="grow">{name}</span> <Badge status={status} />
            </div>
            <small>{reason}</small>
          </dd>
        ))}
        {parameters.length > 0 && (
          <>
            <dt>Partitions</dt>
            <dd>
              <StatusBar counts={view.counts} /> {describeCounts(view.counts) || "none yet"}
            </dd>
          </>
        )}
        <Neighbours title="Reads" views={views.filter(({ name }) => view.dependsOn.includes(name))} />
        <Neighbours title="Read by" views={views.filter(({ dependsOn }) => dependsOn.includes(view.name))} />
        <dd>
          <a href={link("graph", { focus: view.name })}>Show in the graph</a>
        </dd>
      </dl>
    </div>
  );
}
