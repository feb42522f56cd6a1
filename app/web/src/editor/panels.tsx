// What is shown below the script.
import { useEffect, useState } from "preact/hooks";
import { call, messageOf } from "../api";
import { downloadCsv } from "../csv";
import { counted, duration, moment } from "../format";
import { Diagram } from "../graph/diagram";
import { type Loaded, useLoaded } from "../live";
import { Choice, Pager } from "../parts/controls";
import { Empty, Failure, WhenLoaded } from "../parts/notices";
import { Badge } from "../parts/status";
import { DataTable, List } from "../parts/table";
import type { Illustration, Outline, PastScript, Rows } from "../types";
import { ResultChart } from "./chart";
import type { Progress, Script } from "./run";

const PAGE = 200;
const STEP_BOX = { width: 150, height: 66 };

function ResultTable({ result }: { result: Rows }) {
  const [offset, setOffset] = useState(0);
  useEffect(() => setOffset(0), [result]);
  const rows = result.rows.slice(offset, offset + PAGE);
  return (
    <>
      <DataTable columns={result.columns} rows={rows} />
      <Pager
        offset={offset}
        size={PAGE}
        shown={rows.length}
        more={offset + PAGE < result.rows.length}
        onMove={setOffset}
      />
    </>
  );
}

export function Results({ progress, chart }: { progress?: Progress; chart: boolean }) {
  const [chosen, choose] = useState<number>();
  if (!progress)
    return <Empty title="Run the script to see its rows">Ctrl-Enter runs it. In Pig, DUMP gives rows.</Empty>;
  const index = Math.min(chosen ?? Number.POSITIVE_INFINITY, progress.results.length - 1);
  const result = progress.results[index];
  if (!result) {
    if (progress.error) return <Failure text={progress.error} />;
    return progress.log ? (
      <pre>{progress.log}</pre>
    ) : (
      <Empty title={progress.running ? "Running…" : "Done, with no rows to show"} />
    );
  }
  return (
    <>
      <Failure text={progress.error} />
      <div class="row wrap">
        {progress.results.length > 1 && (
          <Choice
            label="Result"
            value={`${index + 1}`}
            options={progress.results.map((_, at) => `${at + 1}`)}
            onChange={(to) => choose(Number(to) - 1)}
          />
        )}
        <span class="grow muted">
          {result.more && "The first "}
          {counted(result.rows.length, "row")}
          {progress.seconds !== undefined && ` in ${duration(progress.seconds)}`}
          {result.more && ". Raise the row limit to see or download more."}
        </span>
        <button type="button" onClick={() => downloadCsv(result, result.more ? "first-rows" : "result")}>
          Download CSV
        </button>
      </div>
      {chart ? <ResultChart result={result} /> : <ResultTable result={result} />}
    </>
  );
}

export function Plan({ outline }: { outline?: Outline }) {
  if (!outline?.plan.length) return <Empty title="No plan">It is drawn as soon as the script has no mistakes.</Empty>;
  const boxes = outline.plan.map((step, index) => ({ ...step, id: `${index}`, inputs: step.inputs.map(String) }));
  return (
    <Diagram label="Plan" boxes={boxes} size={STEP_BOX}>
      {({ title, detail }) => (
        <div class="node" title={detail}>
          <strong>{title}</strong>
          <small class="detail">{detail}</small>
        </div>
      )}
    </Diagram>
  );
}

export function Illustrate({ script, outline }: { script: Script; outline?: Outline }) {
  const names = [...new Set(outline?.aliases.map(({ name }) => name))];
  const [chosen, choose] = useState("");
  const alias = names.includes(chosen) ? chosen : outline?.aliases.at(-1)?.name;
  const [loaded, setLoaded] = useState<Loaded<Illustration>>({});
  // It reads data and calls users' functions, so it waits to be asked rather than follow each key.
  const [asked, ask] = useState(0);
  useEffect(() => {
    if (!alias) return;
    const stop = new AbortController();
    setLoaded({});
    call<Illustration>("POST", "editor/illustrate", { body: { ...script, alias }, signal: stop.signal }).then(
      (data) => setLoaded({ data }),
      (error) => stop.signal.aborted || setLoaded({ error: messageOf(error) }),
    );
    return () => stop.abort();
  }, [chosen, asked, !alias]);
  if (!alias) return <Empty title="The script has no alias yet" />;
  return (
    <>
      <div class="row">
        <Choice label="Alias" value={alias} options={names} onChange={choose} />
        <button type="button" onClick={() => ask(asked + 1)}>
          Refresh
        </button>
      </div>
      <WhenLoaded from={loaded}>
        {({ steps }) =>
          steps.map((step, index) => (
            <section key={index} class="stack">
              <h2>{step.alias}</h2>
              <DataTable columns={step.columns} rows={step.rows} />
            </section>
          ))
        }
      </WhenLoaded>
    </>
  );
}

export function PastScripts({ version, onOpen }: { version: unknown; onOpen: (script: PastScript) => void }) {
  return (
    <WhenLoaded from={useLoaded<{ runs: PastScript[] }>("editor/history", version)}>
      {({ runs }) =>
        runs.length === 0 ? (
          <Empty title="Nothing has run from the editor yet" />
        ) : (
          <List headings={["Started", "Outcome", "Duration", "Script", ""]}>
            {runs.map((run) => (
              <tr key={run.started}>
                <td class="muted">{moment(run.started)}</td>
                <td>
                  <Badge status={run.outcome} />
                </td>
                <td>{duration(run.seconds)}</td>
                <td class="prose">
                  <span class="tag">{run.language}</span> <code>{run.text.trim().slice(0, 120)}</code>
                </td>
                <td>
                  <button type="button" onClick={() => onOpen(run)}>
                    Open
                  </button>
                </td>
              </tr>
            ))}
          </List>
        )
      }
    </WhenLoaded>
  );
}
