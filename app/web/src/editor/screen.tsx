import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../api";
import { useLoaded } from "../live";
import { Choice, Tabs } from "../parts/controls";
import { Icon } from "../parts/icon";
import { Empty, Failure, toast } from "../parts/notices";
import { link, type Route, setQuery, viewLink } from "../route";
import type { Field, Language, PastScript, Table } from "../types";
import { Code, syntaxOf } from "./code";
import { useDocument } from "./document";
import { Illustrate, PastScripts, Plan, Results } from "./panels";
import { type Script, useOutline, useRun } from "./run";

const HINTS: Record<string, string> = {
  pig: "rows = LOAD 'default.my_table' USING org.apache.hive.hcatalog.pig.HCatLoader();\nDUMP rows;",
  sql: "SELECT * FROM my_table",
};
const LIMITS = { 1000: "1,000", 10000: "10,000", 100000: "100,000" };

function Schema({ name, fields, open }: { name: string; fields: Field[]; open?: boolean }) {
  return (
    <details open={open}>
      <summary>{name}</summary>
      {fields.length === 0 && <div class="muted">no schema</div>}
      {fields.map((field, index) => (
        <div key={index} class="row" title={field.type}>
          <span>{field.name}</span> <small class="grow">{field.type}</small>
        </div>
      ))}
    </details>
  );
}

export function EditorScreen({ query }: { query: Route["query"] }) {
  const { file } = query;
  const syntax = file ? syntaxOf(file) : query.language === "sql" ? "sql" : "pig";
  const language: Language = syntax === "sql" ? "sql" : "pig";
  const source = useDocument(file, language);
  const script: Script | undefined = syntax === language ? { language, text: source.text, file } : undefined;
  // A view's script runs as its view, when it is saved.
  const ofView = file?.match(/^views\/([^/]+\/[^/.]+)/)?.[1];

  const outline = useOutline(script);
  const { progress, start, cancel } = useRun();
  const [limit, setLimit] = useState("1000");
  const tables = useLoaded<{ tables: Table[] }>("tables", progress?.running).data?.tables;
  const files = useLoaded<{ files: string[] }>("files").data?.files;

  // A shared script is put in the editor, and never run until the user says so.
  useEffect(() => {
    if (query.text === undefined) return;
    source.openScratch(query.text, language);
    setQuery({ text: undefined });
  }, [query.text]);

  const tabs = [
    ...(ofView ? [] : ["table", "chart", "log"]),
    "plan",
    ...(language === "pig" ? ["illustrate"] : []),
    "history",
  ];
  const tab = tabs.find((name) => name === query.tab) ?? tabs[0] ?? "";

  function run() {
    if (!script || ofView || progress?.running) return;
    if (tab !== "chart" && tab !== "log") setQuery({ tab: undefined });
    start(script, Number(limit));
  }

  // At once, or a quick key would run the text as it was before the last one.
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "s") source.save();
      else run();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  async function share() {
    try {
      await navigator.clipboard.writeText(new URL(link("editor", { language, text: source.text }), location.href).href);
      toast("Copied a link to this script");
    } catch (error) {
      toast(messageOf(error), true);
    }
  }

  function reopen(past: PastScript) {
    source.openScratch(past.text, past.language);
    location.assign(link("editor", { language: past.language }));
  }

  if (source.error)
    return (
      <div class="page">
        <Failure text={source.error} />
      </div>
    );
  const problem = outline?.diagnostics[0];
  return (
    <div class="fill">
      <header class="toolbar">
        <h1>Editor</h1>
        {file ? (
          <code>{file}</code>
        ) : (
          <Choice
            label="Language"
            value={language}
            options={{ pig: "Pig Latin", sql: "SQL" }}
            onChange={(to) => setQuery({ language: to })}
          />
        )}
        {source.changed && <span class="tag">unsaved</span>}
        <span class="grow" />
        {ofView && <a href={viewLink(ofView)}>Go to {ofView}</a>}
        {!ofView && <Choice label="Row limit" value={limit} options={LIMITS} onChange={setLimit} />}
        {!file && (
          <button type="button" onClick={share}>
            Copy link
          </button>
        )}
        {source.changed && (
          <button type="button" onClick={source.revert}>
            Revert
          </button>
        )}
        <button type="button" class={ofView && "primary"} title="Ctrl-S" onClick={source.save}>
          Save
        </button>
        {progress?.running ? (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        ) : (
          !ofView && (
            <button type="button" class="primary" title="Ctrl-Enter" disabled={!source.text.trim()} onClick={run}>
              <Icon name="play" /> Run
            </button>
          )
        )}
      </header>
      <div class="split">
        <div class="fill">
          {source.ready && (
            <Code
              label="Script"
              text={source.text}
              onChange={source.edit}
              hint={HINTS[syntax]}
              {...{ syntax, tables, outline }}
            />
          )}
          {script && (
            <>
              <output class={problem ? "verdict failed" : "verdict"}>
                {problem
                  ? `${problem.line ? `Line ${problem.line}: ` : ""}${problem.message}${problem.hint && ` (${problem.hint})`}`
                  : outline && "No mistakes found"}
              </output>
              {progress?.running && <progress class="run" aria-label="Progress" value={progress.fraction} />}
              <Tabs names={tabs} chosen={tab} />
              <section class={`panel ${tab}-panel`} aria-label="Results">
                {(tab === "table" || tab === "chart") && <Results progress={progress} chart={tab === "chart"} />}
                {tab === "log" && (progress?.log ? <pre>{progress.log}</pre> : <Empty title="Nothing was logged" />)}
                {tab === "plan" && <Plan outline={outline} />}
                {tab === "illustrate" && <Illustrate script={script} outline={outline} />}
                {tab === "history" && <PastScripts version={progress?.running} onOpen={reopen} />}
              </section>
            </>
          )}
        </div>
        <aside class="catalog" aria-label="Schemas and scripts">
          {!!outline?.aliases.length && <h2>{language === "pig" ? "Aliases" : "Result"}</h2>}
          {outline?.aliases.map((alias, index) => (
            <Schema key={index} {...alias} open={index === outline.aliases.length - 1} />
          ))}
          <h2>Tables</h2>
          {tables?.length === 0 && <a href={link("import")}>Import a file</a>}
          {tables?.map((table) => (
            <Schema key={table.name} {...table} />
          ))}
          <h2>Saved scripts</h2>
          {files?.map((each) => (
            <a key={each} href={link("editor", { file: each })} aria-current={each === file}>
              {each.replace("scripts/", "")}
            </a>
          ))}
          {file ? (
            <a href={link("editor")}>+ New script</a>
          ) : (
            files?.length === 0 && <span class="muted">None yet</span>
          )}
        </aside>
      </div>
    </div>
  );
}
