import { useState } from "preact/hooks";
import { linkWith, setQuery } from "../route";
import type { ViewSummary } from "../types";

/** Links that set `tab` in the address. */
export function Tabs({ names, chosen }: { names: string[]; chosen: string }) {
  return (
    <nav class="tabs" aria-label="Sections">
      {names.map((tab) => (
        <a key={tab} href={linkWith({ tab })} aria-current={tab === chosen}>
          {tab}
        </a>
      ))}
    </nav>
  );
}

export function Search({ text = "" }: { text?: string }) {
  // The address follows a moment later, and must not overwrite what was typed since.
  const [typed, setTyped] = useState(text);
  return (
    <input
      type="search"
      aria-label="Search views"
      placeholder="Search views  ( / )"
      value={typed}
      onInput={({ currentTarget: { value } }) => {
        setTyped(value);
        setQuery({ q: value });
      }}
    />
  );
}

export function matching(views: ViewSummary[], { q = "", status }: { q?: string; status?: string }): ViewSummary[] {
  const words = q.toLowerCase().split(/\s+/);
  return views.filter((view) => {
    const text = `${view.name} ${view.description}`.toLowerCase();
    return words.every((word) => text.includes(word)) && (!status || view.status === status);
  });
}

interface PagerProps {
  offset: number;
  size: number;
  shown: number;
  more: boolean;
  onMove: (offset: number) => void;
}

export function Pager({ offset, size, shown, more, onMove }: PagerProps) {
  if (offset === 0 && !more) return null;
  return (
    <div class="row pager">
      <span class="muted">
        {(offset + 1).toLocaleString()}–{(offset + shown).toLocaleString()}
      </span>
      <button type="button" disabled={offset === 0} onClick={() => onMove(Math.max(0, offset - size))}>
        Previous
      </button>
      <button type="button" disabled={!more} onClick={() => onMove(offset + size)}>
        Next
      </button>
    </div>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  /** Values, or their labels by value. */
  options: string[] | Record<string, string>;
  onChange: (value: string) => void;
}

export function Choice({ label, value, options, onChange }: ChoiceProps) {
  const entries = Array.isArray(options) ? options.map((each) => [each, each]) : Object.entries(options);
  return (
    <label class="choice">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {entries.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
