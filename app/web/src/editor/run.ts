// Checking and running the editor's script.
import { useEffect, useRef, useState } from "preact/hooks";
import { call, lines, messageOf } from "../api";
import type { Language, Outline, Rows, RunEvent } from "../types";

const TYPING_PAUSE_MS = 350;
const LONGEST_LOG = 200_000;

export interface Script {
  language: Language;
  text: string;
  /** Its file, if it has one: a view's script is read with that view's parameters. */
  file?: string;
}

export function useOutline(script: Script | undefined): Outline | undefined {
  const [outline, setOutline] = useState<Outline>();
  useEffect(() => {
    if (!script?.text.trim()) return setOutline(undefined);
    const stop = new AbortController();
    const check = () =>
      call<Outline>("POST", "editor/check", { body: script, signal: stop.signal }).then(
        // A half-typed statement may hide the aliases before it, which completion still needs.
        (now) =>
          setOutline((before) =>
            now.diagnostics.length && !now.aliases.length ? { ...now, aliases: before?.aliases ?? [] } : now,
          ),
        (error) =>
          stop.signal.aborted ||
          setOutline({ diagnostics: [{ message: messageOf(error), text: "", hint: "" }], aliases: [], plan: [] }),
      );
    const timer = setTimeout(check, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [script?.text, script?.language]);
  return outline;
}

export interface Progress {
  running: boolean;
  fraction?: number;
  seconds?: number;
  log: string;
  results: Rows[];
  error?: string;
}

export function useRun() {
  const [progress, setProgress] = useState<Progress>();
  const stop = useRef<AbortController>(null);
  // The daemon ends a script whose connection closes.
  const cancel = () => stop.current?.abort();
  useEffect(() => cancel, []);

  async function start(script: Script, limit: number) {
    stop.current = new AbortController();
    const { signal } = stop.current;
    const began = performance.now();
    let now: Progress = { running: true, log: "", results: [] };
    setProgress(now);
    try {
      for await (const line of lines("POST", "editor/run", { body: { ...script, limit }, signal })) {
        const event: RunEvent = JSON.parse(line);
        now = {
          ...now,
          fraction: event.progress ?? now.fraction,
          log: (now.log + (event.log ?? "")).slice(-LONGEST_LOG),
          results: event.result ? [...now.results, event.result] : now.results,
          error: event.detail ?? now.error,
        };
        setProgress(now);
      }
    } catch (error) {
      now.error = signal.aborted ? "Cancelled." : messageOf(error);
    }
    setProgress({ ...now, running: false, seconds: (performance.now() - began) / 1000 });
  }
  return { progress, start, cancel };
}
