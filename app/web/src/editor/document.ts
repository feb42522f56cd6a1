// The editor's text: a file of the project, or a scratch script. Unsaved text outlives a reload.
import { useEffect, useState } from "preact/hooks";
import { call, messageOf } from "../api";
import { toast } from "../parts/notices";
import { link } from "../route";
import type { Language, ProjectFile } from "../types";

export function useDocument(file: string | undefined, language: Language) {
  const key = `draft:${file ?? language}`;
  const [saved, setSaved] = useState<ProjectFile>();
  const [error, setError] = useState<string>();
  // A draft remembers the version that it began from, so that it cannot overwrite a later one unnoticed.
  const [drafts, setDrafts] = useState<Record<string, ProjectFile | null>>({});
  const draft: ProjectFile | null = drafts[key] ?? JSON.parse(sessionStorage.getItem(key) ?? "null");

  const load = () =>
    call<ProjectFile>("GET", `files/${file}`).then(setSaved, (failure) => setError(messageOf(failure)));
  useEffect(() => void (file && load()), [file]);

  function setDraft(to: ProjectFile | null, at = key) {
    if (to) sessionStorage.setItem(at, JSON.stringify(to));
    else sessionStorage.removeItem(at);
    setDrafts((all) => ({ ...all, [at]: to }));
  }
  const { text, version } = draft ?? saved ?? { text: "", version: "" };
  // The editor holds lines; a file that came with CRLF keeps it.
  const lineEnd = saved?.text.includes("\r\n") ? "\r\n" : "\n";
  const lines = text.replaceAll("\r\n", "\n");

  async function save() {
    const name = file
      ? undefined
      : prompt("Name of the script")
          ?.trim()
          .replace(/\.(pig|sql)$/, "");
    if (!file && !name) return;
    const path = file ?? `scripts/${name}.${language}`;
    try {
      setSaved(
        await call<ProjectFile>("PUT", `files/${path}`, { body: { text: lines.replaceAll("\n", lineEnd), version } }),
      );
      setDraft(null);
      toast(`Saved ${path}`);
      if (!file) location.assign(link("editor", { file: path }));
    } catch (failure) {
      toast(messageOf(failure), true);
    }
  }

  return {
    text: lines,
    error,
    ready: !file || !!saved,
    changed: !!file && !!draft,
    edit: (to: string) => setDraft(to === saved?.text.replaceAll("\r\n", "\n") ? null : { text: to, version }),
    openScratch: (to: string, as: Language) => setDraft({ text: to, version: "" }, `draft:${as}`),
    revert: () => load().then(() => setDraft(null)),
    save,
  };
}
