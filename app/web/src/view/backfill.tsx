import { useState } from "preact/hooks";
import { steer } from "../parts/steer";
import type { Definition } from "../types";

const EXAMPLES: Record<string, string> = { date: "2024-01-31", month: "2024-01", hour: "2024-01-31T07", int: "1" };

/** Builds a pattern from a range or a list for each parameter. */
export function Backfill({ definition, onClose }: { definition: Definition; onClose: () => void }) {
  const [values, setValues] = useState<Record<string, string>>({});
  const [force, setForce] = useState(false);
  const parts = definition.parameters.map(({ name }) =>
    [values[`${name} from`], values[`${name} to`]].filter(Boolean).join(".."),
  );
  const pattern = [definition.name, ...parts.map((part) => part || "*")].join("/");
  const input = (key: string, label: string, type: string) => (
    <label class="grow">
      {label}
      <input
        {...(type === "date" ? { type: "date" } : { type: "text" })}
        placeholder={EXAMPLES[type] ?? "all, or a list: a,b"}
        onInput={(event) => setValues({ ...values, [key]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <form method="dialog" class="stack" onSubmit={() => steer("materialize", pattern, force)}>
      <h2>Backfill</h2>
      {definition.parameters.map(({ name, type }) => (
        <div key={name} class="row fields">
          {input(`${name} from`, type === "string" ? name : `${name} from`, type)}
          {type !== "string" && input(`${name} to`, `${name} to`, type)}
        </div>
      ))}
      <label class="row">
        <input type="checkbox" checked={force} onChange={() => setForce(!force)} /> Also rebuild what is up to date
      </label>
      <code>
        drover materialize '{pattern}'{force && " --force"}
      </code>
      <div class="row pager">
        <button type="button" onClick={onClose}>
          Close
        </button>
        <button type="submit" class="primary">
          Start
        </button>
      </div>
    </form>
  );
}
