// Numbers and times, for people.
import type { Counts } from "./types";

export const total = (counts: Counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const moment = (epochSeconds: number) => MOMENT.format(epochSeconds * 1000);

export function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export const isNumeric = (type: string) =>
  /^(u?(tiny|small|big|huge)?int(eger)?|long|float|double|(big)?decimal(\(.*)?)$/i.test(type);
