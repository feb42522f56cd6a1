// All that says what is on the screen is in the address, after the `#`, so that links can be shared.
import { useEffect, useState } from "preact/hooks";
import { withQuery } from "./api";

type Query = Record<string, string | undefined>;

export interface Route {
  path: string[];
  query: Query;
}

function current(): Route {
  const [path = "", search] = location.hash.slice(1).split("?");
  // Unlike decodeURIComponent, this takes a stray `%`.
  const decode = (part: string) => new URLSearchParams(`part=${part.replaceAll("+", "%2B")}`).get("part") ?? "";
  return { path: path.split("/").filter(Boolean).map(decode), query: Object.fromEntries(new URLSearchParams(search)) };
}

export const link = (path: string, query?: Query) => `#/${withQuery(path, query)}`;

/** A link to the view that a partition such as `stage/log/2024-01-31` belongs to. */
export function viewLink(name: string, tab?: string): string {
  const parts = name.split("/");
  return link(`views/${parts.slice(0, 2).join("/")}`, { tab, partition: parts.slice(2).join("/") });
}

/** A link to this screen with some settings changed. */
export function linkWith(changes: Query): string {
  const { path, query } = current();
  return link(path.join("/"), { ...query, ...changes });
}

/** Changes settings without adding to the browser's history. */
export const setQuery = (changes: Query) => location.replace(linkWith(changes));

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = () => setRoute(current());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
