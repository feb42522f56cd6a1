// The log of a partition's latest attempt, which grows while it runs.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { withQuery } from "../api";
import { useLoaded } from "../live";
import { Failure } from "../parts/notices";
import { link } from "../route";
import type { Partition } from "../types";

const POLL_MS = 700;

export function Log({ partition, files }: { partition: Partition; files: string[] }) {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    setTick((count) => count + 1);
    if (partition.status !== "transforming") return;
    const timer = setInterval(() => setTick((count) => count + 1), POLL_MS);
    return () => clearInterval(timer);
  }, [partition]);
  const { data, error } = useLoaded<{ text: string }>(withQuery(`logs/${partition.view}`), tick);

  const pane = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) pane.current?.scrollTo(0, pane.current.scrollHeight);
  }, [data?.text]);
  return (
    <section class="card flush">
      <header class="toolbar">
        <code class="grow">{partition.view}</code>
        {files[0] && (
          <a class="button" href={link("editor", { file: files[0] })}>
            Edit {files[0]}
          </a>
        )}
      </header>
      <Failure text={error} />
      <pre
        class="log"
        role="log"
        ref={pane}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          following.current = scrollTop + clientHeight > scrollHeight - 8;
        }}
      >
        {data && (data.text || (partition.status === "failed" && partition.reason) || "Nothing was logged.")}
      </pre>
    </section>
  );
}
