import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
} from "chart.js";
import { useEffect, useRef, useState } from "preact/hooks";
import { counted } from "../format";
import { Choice } from "../parts/controls";
import { Empty } from "../parts/notices";
import type { Rows } from "../types";

Chart.register(BarController, LineController, ScatterController, BarElement, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, Tooltip);
Chart.defaults.font.family = "Inter, system-ui, sans-serif";

/** How many rows each kind can show and still be read. */
const MOST_ROWS = { bar: 200, line: 10_000, scatter: 10_000 };
type Kind = keyof typeof MOST_ROWS;

const numberOf = (cell?: string | null) => (cell?.trim() ? Number(cell) : Number.NaN);

function draw(canvas: HTMLCanvasElement, { columns, rows }: Rows, kind: Kind, x: number, y: number) {
  const colour = (name: string) => getComputedStyle(canvas).getPropertyValue(name);
  const axis = (column: number) => ({
    title: { display: true, text: columns[column]?.name, color: colour("--muted") },
    ticks: { color: colour("--muted"), maxRotation: 40 },
    grid: { color: colour("--line") },
  });
  const data = rows.map((row) =>
    kind === "scatter" ? { x: numberOf(row[x]), y: numberOf(row[y]) } : numberOf(row[y]),
  );
  const style = { backgroundColor: colour("--accent"), borderColor: colour("--accent"), maxBarThickness: 56 };
  return new Chart(canvas, {
    type: kind,
    data: {
      labels: kind === "scatter" ? undefined : rows.map((row) => row[x] ?? "null"),
      datasets: [
        { label: columns[y]?.name, data, ...style, pointRadius: kind === "line" && rows.length > 100 ? 0 : 3 },
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: { x: { ...axis(x), grid: { display: kind === "scatter", color: colour("--line") } }, y: axis(y) },
    },
  });
}

export function ResultChart({ result }: { result: Rows }) {
  const all = result.columns.map((_, index) => index);
  const numeric = all.filter((index) => {
    const cells = result.rows.map((row) => row[index]).filter(Boolean);
    return cells.length > 0 && cells.every((cell) => !Number.isNaN(numberOf(cell)));
  });
  const [kind, setKind] = useState<Kind>("bar");
  const [chosen, choose] = useState<{ x?: number; y?: number }>({});
  const across = kind === "scatter" ? numeric : all;
  const x = across.find((index) => index === chosen.x) ?? across[0] ?? 0;
  const y = numeric.find((index) => index === chosen.y) ?? numeric.find((index) => index !== x) ?? x;
  const rows = result.rows.slice(0, MOST_ROWS[kind]);

  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    let chart: { destroy(): void } | undefined;
    const redraw = () => {
      chart?.destroy();
      if (canvas.current) chart = draw(canvas.current, { ...result, rows }, kind, x, y);
    };
    redraw();
    addEventListener("theme", redraw);
    return () => {
      removeEventListener("theme", redraw);
      chart?.destroy();
    };
  }, [result, kind, x, y]);

  if (numeric.length === 0) return <Empty title="A chart needs a column of numbers" />;
  const named = (indexes: number[]) =>
    Object.fromEntries(indexes.map((index) => [index, result.columns[index]?.name ?? ""]));
  return (
    <>
      <div class="row wrap">
        <Choice label="Chart" value={kind} options={Object.keys(MOST_ROWS)} onChange={(to) => setKind(to as Kind)} />
        <Choice label="Across" value={`${x}`} options={named(across)} onChange={(to) => choose({ y, x: Number(to) })} />
        <Choice label="Up" value={`${y}`} options={named(numeric)} onChange={(to) => choose({ x, y: Number(to) })} />
        {rows.length < result.rows.length && <span class="muted">Only the first {counted(rows.length, "row")}</span>}
      </div>
      <div class="chart">
        <canvas
          ref={canvas}
          role="img"
          aria-label={`${kind} chart of ${result.columns[y]?.name} by ${result.columns[x]?.name}`}
        />
      </div>
    </>
  );
}
