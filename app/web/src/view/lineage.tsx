import { withQuery } from "../api";
import { Diagram } from "../graph/diagram";
import { related } from "../graph/layout";
import { useLoaded } from "../live";
import { Choice } from "../parts/controls";
import { Empty, WhenLoaded } from "../parts/notices";
import { link, setQuery } from "../route";
import type { Lineage } from "../types";

const BOX = { width: 190, height: 46 };
const idOf = ({ view, column }: { view: string; column: string }) => `${view}:${column}`;

export function ColumnLineage({ name, column = "" }: { name: string; column?: string }) {
  return (
    <WhenLoaded from={useLoaded<Lineage>(withQuery(`lineage/${name}`))}>
      {({ columns, notes }) => {
        const boxes = columns.map((each) => ({ ...each, id: idOf(each), inputs: each.from.map(idOf) }));
        const own = boxes.filter(({ view }) => view === name);
        const chosen = own.filter((each) => !column || each.column === column);
        const shown = related(boxes, chosen.map(idOf));
        return (
          <>
            <Choice
              label="Column"
              value={column}
              options={{ "": "all", ...Object.fromEntries(own.map((each) => [each.column, each.column])) }}
              onChange={(value) => setQuery({ column: value })}
            />
            {notes.map((note) => (
              <p key={note} class="note">
                {note}
              </p>
            ))}
            {shown.size === 0 ? (
              <Empty title="No columns are known" />
            ) : (
              <div class="card flush tall">
                <Diagram label="Column lineage" boxes={boxes.filter(({ id }) => shown.has(id))} size={BOX}>
                  {(box) => (
                    <a
                      class={box.view === name ? "node own" : "node"}
                      href={
                        box.view.includes(":")
                          ? undefined
                          : link(`views/${box.view}`, { tab: "lineage", column: box.column })
                      }
                      title={box.id}
                      draggable={false}
                    >
                      <small>{box.view}</small>
                      <strong>{box.column}</strong>
                    </a>
                  )}
                </Diagram>
              </div>
            )}
          </>
        );
      }}
    </WhenLoaded>
  );
}
