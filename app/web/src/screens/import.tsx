// Upload a file, see how it will be read, name its columns, and make it a table.
import { useEffect, useState } from "preact/hooks";
import { call, messageOf } from "../api";
import { counted, size } from "../format";
import { Choice } from "../parts/controls";
import { Icon } from "../parts/icon";
import { Failure, toast } from "../parts/notices";
import { DataTable } from "../parts/table";
import { viewLink } from "../route";
import type { Field, ImportPreview } from "../types";

const PIECE = 4 << 20;
const TYPES = ["string", "int", "bigint", "float", "double", "decimal(18,2)", "boolean", "date", "timestamp"];
const SETTINGS = {
  delimiter: ["Separator", { ",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", "\u0001": "Hive's \\001" }],
  header: ["First row", { true: "column names", false: "data" }],
  decimalMark: ["Decimal mark", { ".": "point", ",": "comma" }],
  dateOrder: ["Dates", { dayFirst: "day first", monthFirst: "month first" }],
  encoding: ["Encoding", { "windows-1252": "Windows-1252", "iso-8859-1": "Latin-1", "utf-16": "UTF-16" }],
} as const;
type Settings = Partial<Record<keyof typeof SETTINGS, string>>;

/** The daemon's advice names the options of `drover import`, which are controls here. */
const CONTROLS: [RegExp, string][] = [
  [/with --columns/, "below"],
  [/--columns cannot/, "they cannot be changed here"],
  [/--decimal-point or --decimal-comma/, "“Decimal mark”"],
  [/--day-first or --month-first/, "“Dates”"],
  [/name the right --delimiter/, "choose the right “Separator”"],
  [/, as in --encoding.*/, " under “Encoding”"],
  [/say --no-header/, "say so under “First row”"],
];
const inOurTerms = (text: string) => CONTROLS.reduce((said, [option, control]) => said.replace(option, control), text);

/** Sends a file in pieces, each below the daemon's limit on a request. Gives its name there. */
async function upload(file: File, onProgress: (fraction: number) => void): Promise<string> {
  const name = `${Date.now()}-${file.name.replace(/[^\w.-]/g, "_").slice(-100)}`;
  for (let offset = 0; offset === 0 || offset < file.size; offset += PIECE) {
    onProgress(offset / (file.size || 1));
    await call("PUT", `uploads/${name}`, { query: { offset }, body: file.slice(offset, offset + PIECE) });
  }
  return name;
}

const tableNameOf = (file: File) =>
  file.name.replace(/\..*/, "").replace(/\W+/g, "_").replace(/^\d/, "t_$&").toLowerCase();

function ColumnEditor({ column, index, onChange }: { column: Field; index: number; onChange: (to: Field) => void }) {
  return (
    <th class="column-editor">
      <input
        aria-label={`Name of column ${index + 1}`}
        value={column.name}
        required
        onInput={(event) => onChange({ ...column, name: event.currentTarget.value })}
      />
      <select
        aria-label={`Type of column ${index + 1}`}
        value={column.type}
        onChange={(event) => onChange({ ...column, type: event.currentTarget.value })}
      >
        {[...new Set([...TYPES, column.type])].map((type) => (
          <option key={type}>{type}</option>
        ))}
      </select>
    </th>
  );
}

export function ImportScreen() {
  const [file, setFile] = useState<File>();
  const [uploaded, setUploaded] = useState<string>();
  const [settings, setSettings] = useState<Settings>({});
  const [preview, setPreview] = useState<ImportPreview>();
  const [columns, setColumns] = useState<Field[]>([]);
  const [busy, setBusy] = useState<{ doing: string; fraction?: number }>();
  const [error, setError] = useState<string>();
  const source = { ...settings, upload: uploaded, header: settings.header ? settings.header === "true" : undefined };

  async function attempt(doing: string, work: () => Promise<void>) {
    setError(undefined);
    setBusy({ doing });
    await work().catch((failure) => failure.name === "AbortError" || setError(inOurTerms(messageOf(failure))));
    setBusy((now) => (now?.doing === doing ? undefined : now));
  }

  function choose(chosen?: File) {
    if (!chosen) return;
    setFile(chosen);
    setUploaded(undefined);
    setPreview(undefined);
    setSettings({});
    attempt("Uploading", async () => {
      setUploaded(await upload(chosen, (fraction) => setBusy({ doing: "Uploading", fraction })));
    });
  }

  useEffect(() => {
    if (!uploaded) return;
    const stop = new AbortController();
    setPreview(undefined);
    attempt("Reading", async () => {
      const seen = await call<ImportPreview>("POST", "import/preview", { body: source, signal: stop.signal });
      setPreview(seen);
      setColumns(seen.columns);
    });
    return () => stop.abort();
  }, [uploaded, settings]);

  function create(event: SubmitEvent) {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const edited = columns === preview?.columns ? undefined : columns;
    const body = { ...source, columns: edited, table: form.get("table"), description: form.get("description") };
    attempt("Importing", async () => {
      const { view } = await call<{ view: string }>("POST", "import", { body });
      toast(`Created ${body.table}`);
      location.assign(viewLink(view, "rows"));
    });
  }

  function onDrop(event: DragEvent) {
    event.preventDefault();
    choose(event.dataTransfer?.files[0]);
  }

  return (
    <form class="page" onSubmit={create}>
      <h1>Import a file</h1>
      <label class={file ? "drop chosen" : "drop"} onDragOver={(event) => event.preventDefault()} onDrop={onDrop}>
        <Icon name="import" />
        <strong>{file?.name ?? "Choose a file, or drop it here"}</strong>
        <span class="muted">
          {file
            ? size(file.size) + (preview ? `, ${counted(preview.rowCount, "row")}` : "")
            : "CSV, TSV, JSON lines, Parquet or ORC, compressed or not"}
        </span>
        <input type="file" aria-label="File" onChange={(event) => choose(event.currentTarget.files?.[0])} />
      </label>
      {uploaded && file && (
        <>
          <div class="row wrap fields">
            <label>
              Table <input key={uploaded} name="table" required defaultValue={tableNameOf(file)} />
            </label>
            <label class="grow">
              Description <input name="description" />
            </label>
            <button type="submit" class="primary" disabled={!preview || !!busy}>
              Create table
            </button>
          </div>
          <div class="row wrap">
            {Object.entries(SETTINGS).map(([key, [label, options]]) => (
              <Choice
                key={key}
                label={label}
                value={settings[key as keyof Settings] ?? ""}
                options={{ "": key === "encoding" ? "UTF-8" : "find out", ...options }}
                onChange={(value) => setSettings({ ...settings, [key]: value || undefined })}
              />
            ))}
          </div>
        </>
      )}
      {busy && (
        <label class="row">
          {busy.doing}… <progress class="grow" value={busy.fraction} />
        </label>
      )}
      <Failure text={error} />
      {preview?.notes.map((note) => (
        <p key={note} class="note">
          {inOurTerms(note)}
        </p>
      ))}
      {preview && (
        <DataTable
          columns={columns}
          rows={preview.rows}
          head={columns.map((column, index) => (
            <ColumnEditor
              key={index}
              column={column}
              index={index}
              onChange={(to) => setColumns(columns.with(index, to))}
            />
          ))}
        />
      )}
    </form>
  );
}
