// Data that follows the daemon: each of its events makes what is on the screen load again.
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { get, lines, messageOf } from "./api";

/** Counts the daemon's events. */
export const Revision = createContext(0);
/** Counts those that may mean new definitions. */
export const Reloads = createContext(0);

export function useEvents(): { revision: number; reloads: number; connected: boolean } {
  const [revision, setRevision] = useState(0);
  const [reloads, setReloads] = useState(0);
  const [connected, setConnected] = useState(true);
  useEffect(() => {
    let listening = new AbortController();
    async function listen(signal: AbortSignal) {
      while (!signal.aborted) {
        try {
          for await (const line of lines("GET", "events", { signal })) {
            setConnected(true);
            if (!line.startsWith("data:")) continue;
            setRevision((count) => count + 1);
            if (!JSON.parse(line.slice("data:".length)).complete) setReloads((count) => count + 1);
          }
        } catch {
          // Reported below, as is a stream that ends.
        }
        if (!signal.aborted) setConnected(false);
        await new Promise((resume) => setTimeout(resume, 2000));
      }
    }
    // Browsers allow six connections to a host, so tabs that are out of sight give theirs up.
    function follow() {
      listening.abort();
      listening = new AbortController();
      if (!document.hidden) listen(listening.signal);
    }
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      listening.abort();
      document.removeEventListener("visibilitychange", follow);
    };
  }, []);
  return { revision, reloads, connected };
}

export interface Loaded<T> {
  data?: T;
  error?: string;
}

/** Loads `target`, and again when `version` changes. One request is under way at a time; old data stays meanwhile. */
export function useLoaded<T>(target: string | undefined, version: unknown = 0): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { target?: string }>({});
  const reload = useRef(() => {});
  useEffect(() => {
    const stop = new AbortController();
    let busy = false;
    let outdated = false;
    reload.current = async () => {
      outdated = true;
      if (busy || !target) return;
      busy = true;
      while (outdated && !stop.signal.aborted) {
        outdated = false;
        const began = performance.now();
        const loaded = await get<T>(target, stop.signal).then(
          (data) => ({ data }),
          (error) => ({ error: messageOf(error) }),
        );
        if (!stop.signal.aborted) setState({ ...loaded, target });
        // During a build, what is slow to load is loaded less often.
        await new Promise((resume) => setTimeout(resume, Math.min(2000, 3 * (performance.now() - began))));
      }
      busy = false;
    };
    return () => stop.abort();
  }, [target]);
  useEffect(() => void reload.current(), [target, version]);
  return state.target === target ? state : {};
}

export function useLive<T>(target: string | undefined): Loaded<T> {
  return useLoaded(target, useContext(Revision));
}
