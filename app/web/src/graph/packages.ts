// A graph too large to read, drawn as its packages.
import { STATUSES, type Status, type ViewSummary } from "../types";
import type { Box } from "./layout";

export const packageOf = (view: string) => view.slice(0, view.indexOf("/"));

export interface Package extends Box {
  views: ViewSummary[];
  /** Of its view most in need of attention. */
  status: Status;
}

export function packagesOf(views: ViewSummary[]): Package[] {
  const members = new Map<string, ViewSummary[]>(views.map(({ name }) => [packageOf(name), []]));
  for (const view of views) members.get(packageOf(view.name))?.push(view);
  return [...members].map(([id, own]) => ({
    id,
    views: own,
    inputs: [...new Set(own.flatMap(({ dependsOn }) => dependsOn.map(packageOf)))],
    status: STATUSES.find((status) => own.some((view) => view.status === status)) ?? "nodata",
  }));
}

/** These views, with those that they read and that read them. */
export function withNeighbours(views: ViewSummary[], names: Set<string>): Set<string> {
  const near = new Set(names);
  for (const { name, dependsOn } of views) {
    if (names.has(name)) for (const input of dependsOn) near.add(input);
    else if (dependsOn.some((input) => names.has(input))) near.add(name);
  }
  return near;
}
