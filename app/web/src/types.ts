// What the API answers. app/server/openapi.yaml describes the same shapes.

/** From the most to the least in need of attention. */
export const STATUSES = [
  "failed",
  "retrying",
  "transforming",
  "blocked",
  "waiting",
  "stale",
  "nodata",
  "kept",
  "materialized",
] as const;
export type Status = (typeof STATUSES)[number];
export type Counts = Partial<Record<Status, number>>;
export type Language = "pig" | "sql";

export interface Diagnostic {
  message: string;
  hint: string;
  text: string;
  file?: string;
  line?: number;
  column?: number;
  length?: number;
}

export interface DaemonStatus {
  project: string;
  environment: string;
  ready: boolean;
  counts: Counts;
  paused: string[];
  problems: Diagnostic[];
  trouble: string;
}

export interface Partition {
  view: string;
  status: Status;
  reason: string;
  incomplete?: boolean;
  overdue?: boolean;
  builtAt?: string;
  rows?: number;
  bytes?: number;
  exports?: { name: string; status: string; reason?: string }[];
}

export interface PartitionPage {
  views: Partition[];
  total: number;
}

export interface ViewSummary {
  name: string;
  description: string;
  kind: string;
  status: Status;
  counts: Counts;
  dependsOn: string[];
  paused: boolean;
}

export interface Field {
  name: string;
  type: string;
  description?: string;
}

export interface Definition {
  name: string;
  table: string;
  location: string;
  files: string[];
  parameters: Field[];
  fields: Field[];
}

export interface Calendar {
  parameter: string;
  years: string[];
  year: string;
  periods: { period: string; status: Status; counts: Counts }[];
}

export interface Run {
  view: string;
  started: number;
  seconds: number;
  outcome: string;
  reason: string;
  rows: number | null;
}

export interface Rows {
  columns: Field[];
  rows: (string | null)[][];
  more: boolean;
}

export interface Lineage {
  columns: { view: string; column: string; from: { view: string; column: string }[] }[];
  notes: string[];
}

export interface Table {
  name: string;
  fields: Field[];
}

export interface Outline {
  diagnostics: Diagnostic[];
  aliases: { name: string; line: number; fields: Field[] }[];
  plan: { title: string; detail: string; inputs: number[] }[];
}

export interface Illustration {
  steps: (Rows & { alias: string })[];
}

export interface RunEvent {
  progress?: number;
  log?: string;
  result?: Rows;
  detail?: string;
}

export interface PastScript {
  started: number;
  seconds: number;
  outcome: string;
  language: Language;
  text: string;
}

export interface ProjectFile {
  text: string;
  version: string;
}

export interface ImportPreview extends Rows {
  rowCount: number;
  notes: string[];
}
