import { withQuery } from "../api";
import { Code, syntaxOf } from "../editor/code";
import { useLive } from "../live";
import { WhenLoaded } from "../parts/notices";
import { link } from "../route";
import type { ProjectFile } from "../types";

function FileCard({ file }: { file: string }) {
  return (
    <section class="card flush">
      <header class="toolbar">
        <code class="grow">{file}</code>
        <a class="button" href={link("editor", { file })} aria-label={`Edit ${file}`}>
          Edit
        </a>
      </header>
      <WhenLoaded from={useLive<ProjectFile>(withQuery(`files/${file}`))}>
        {({ text }) => <Code label={file} text={text} syntax={syntaxOf(file)} />}
      </WhenLoaded>
    </section>
  );
}

export const Script = ({ files }: { files: string[] }) => (
  <>
    {files.map((file) => (
      <FileCard key={file} file={file} />
    ))}
  </>
);
