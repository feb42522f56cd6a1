// A graph that can be dragged and zoomed. The boxes are ordinary elements, so Tab reaches their links.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { type Box, type Layout, layOut, type Point, type Size } from "./layout";

const MARGIN = 20;
const SMALLEST_FIT = 0.6;
const PAN_KEYS: Record<string, Point> = {
  ArrowLeft: { x: 80, y: 0 },
  ArrowRight: { x: -80, y: 0 },
  ArrowUp: { x: 0, y: 80 },
  ArrowDown: { x: 0, y: -80 },
};

function curve({ from, to, via }: Layout["edges"][number], { places }: Layout, size: Size): string {
  const side = (id: string, x: number) => ({
    x: (places.get(id)?.x ?? 0) + x,
    y: (places.get(id)?.y ?? 0) + size.height / 2,
  });
  let last = side(from, size.width);
  let path = `M${last.x} ${last.y}`;
  for (const next of [...via, side(to, -2)]) {
    const middle = (last.x + next.x) / 2;
    path += `C${middle} ${last.y} ${middle} ${next.y} ${next.x} ${next.y}`;
    last = next;
  }
  return `${path}m-6 -4l6 4l-6 4`;
}

interface Props<B> {
  label: string;
  boxes: B[];
  size: Size;
  children: (box: B) => ComponentChildren;
}

export function Diagram<B extends Box>({ label, boxes, size, children }: Props<B>) {
  const shape = JSON.stringify(boxes.map(({ id, inputs }) => [id, inputs]));
  const layout = useMemo(() => layOut(boxes, size), [shape]);
  const edges = useMemo(() => layout.edges.map((edge) => curve(edge, layout, size)).join(""), [layout]);
  const frame = useRef<HTMLElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const traced = useRef<SVGPathElement>(null);
  // Not state: moving the sheet must not render a thousand boxes again.
  const camera = useRef({ x: 0, y: 0, scale: 1 });
  const area = () => frame.current?.getBoundingClientRect() ?? new DOMRect();

  function place(x: number, y: number, scale: number) {
    // A sheet that is about to move is drawn once and then only shifted, but it would blur if it were scaled.
    sheet.current?.style.setProperty("will-change", scale === camera.current.scale ? "transform" : "auto");
    camera.current = { x, y, scale };
    sheet.current?.style.setProperty("transform", `translate(${x}px, ${y}px) scale(${scale})`);
  }
  const pan = ({ x, y }: Point) => place(camera.current.x + x, camera.current.y + y, camera.current.scale);

  function zoom(factor: number, around: Point = { x: area().width / 2, y: area().height / 2 }) {
    const { x, y, scale } = camera.current;
    const change = Math.min(2, Math.max(0.03, scale * factor)) / scale;
    place(around.x - (around.x - x) * change, around.y - (around.y - y) * change, scale * change);
  }

  function fit(smallest: number) {
    const { width, height } = area();
    const whole = Math.min(1, (width - 2 * MARGIN) / layout.width, (height - 2 * MARGIN) / layout.height);
    const scale = Math.max(smallest, whole);
    const centred = (room: number, length: number) => Math.max(MARGIN, (room - length * scale) / 2);
    place(centred(width, layout.width), centred(height, layout.height), scale);
  }
  useLayoutEffect(() => fit(SMALLEST_FIT), [layout]);

  /** Picks out one box's edges, or none. */
  function trace(id?: string) {
    const own = layout.edges.filter(({ from, to }) => from === id || to === id);
    traced.current?.setAttribute("d", own.map((edge) => curve(edge, layout, size)).join(""));
  }
  useLayoutEffect(() => trace(), [layout]);

  function reveal({ target }: FocusEvent) {
    if (!(target instanceof Element) || !target.matches(".box :focus-visible")) return;
    const [box, { left, right, top, bottom }] = [target.getBoundingClientRect(), area()];
    if (box.left >= left && box.right <= right && box.top >= top && box.bottom <= bottom) return;
    pan({ x: (left + right - box.left - box.right) / 2, y: (top + bottom - box.top - box.bottom) / 2 });
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = PAN_KEYS[event.key];
    if (step) pan(step);
    else if (event.key === "+" || event.key === "-") zoom(event.key === "+" ? 1.25 : 0.8);
    else return;
    event.preventDefault();
  }

  function onWheel(event: WheelEvent) {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 500), { x: event.clientX - area().left, y: event.clientY - area().top });
  }

  return (
    <figure
      class="diagram"
      aria-label={label}
      ref={frame}
      onWheel={onWheel}
      onKeyDown={onKeyDown}
      onFocusIn={reveal}
      onPointerMove={(event) => event.buttons === 1 && pan({ x: event.movementX, y: event.movementY })}
    >
      <div class="zoom">
        <button type="button" aria-label="Zoom in" onClick={() => zoom(1.25)}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => zoom(0.8)}>
          −
        </button>
        <button type="button" onClick={() => fit(0)}>
          Fit
        </button>
      </div>
      <div class="sheet" ref={sheet}>
        <svg width={layout.width} height={layout.height} aria-hidden="true">
          <path d={edges} />
          <path class="traced" ref={traced} />
        </svg>
        {boxes.map((box) => {
          const { x, y } = layout.places.get(box.id) ?? { x: 0, y: 0 };
          return (
            <div
              key={box.id}
              class="box"
              onPointerEnter={() => trace(box.id)}
              onPointerLeave={() => trace()}
              onFocusIn={() => trace(box.id)}
              style={`left:${x}px;top:${y}px;width:${size.width}px;height:${size.height}px`}
            >
              {children(box)}
            </div>
          );
        })}
      </div>
    </figure>
  );
}
