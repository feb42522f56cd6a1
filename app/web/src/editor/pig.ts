// Pig Latin for CodeMirror: highlighting and completion. The daemon finds the mistakes.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { StreamLanguage } from "@codemirror/language";
import type { Outline, Table } from "../types";

const KEYWORDS =
  `ALL AND AS ASC ASSERT BY CASE COGROUP CROSS CUBE DEFINE DENSE DESC DESCRIBE DISTINCT DUMP ELSE END EXPLAIN
  FILTER FLATTEN FOREACH FULL GENERATE GROUP IF ILLUSTRATE IMPORT IN INNER INTO IS JOIN LEFT LIMIT LOAD MATCHES NOT NULL
  ONSCHEMA OR ORDER OTHERWISE OUTER PARALLEL RANK REGISTER RETURNS RIGHT ROLLUP SAMPLE SET SPLIT STORE STREAM THEN THROUGH
  UNION USING WHEN`.split(/\s+/);
const TYPES = "bag bigdecimal biginteger boolean bytearray chararray datetime double float int long map tuple".split(
  " ",
);

export const pigLanguage = StreamLanguage.define({
  name: "pig",
  languageData: { commentTokens: { line: "--" } },
  startState: () => ({ inComment: false }),
  token(stream, state) {
    if (state.inComment || stream.match("/*")) {
      state.inComment = !stream.match(/.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.match(/--.*/)) return "comment";
    if (stream.match(/'(\\.|[^'\\])*'?|`[^`]*`?/)) return "string";
    if (stream.match(/\$(\{[^}]*\}|\w+)|%\w+/)) return "meta";
    if (stream.match(/\d+(\.\d+)?(e[-+]?\d+)?[a-z]*/i)) return "number";
    stream.match(/\w+|./s);
    if (KEYWORDS.includes(stream.current().toUpperCase())) return "keyword";
    if (TYPES.includes(stream.current().toLowerCase())) return "typeName";
    return stream.peek() === "(" ? "variableName.function" : null;
  },
});

export interface Known {
  tables: Table[];
  aliases: Outline["aliases"];
}

/** Tables inside a LOAD's quotes; elsewhere aliases, keywords, and the fields of the aliases that the statement names. */
export function completePig(context: CompletionContext, { tables, aliases }: Known): CompletionResult | null {
  const quoted = context.matchBefore(/\b(load|into)\s+'[\w.]*/i);
  if (quoted) {
    const options = tables.map(({ name }) => ({ label: name, type: "class" }));
    return { from: quoted.from + quoted.text.indexOf("'") + 1, options, validFor: /^[\w.]*$/ };
  }
  const word = context.matchBefore(/(\w|::)*/);
  if (!word || (!word.text && !context.explicit)) return null;

  const line = context.state.doc.lineAt(context.pos).number;
  const visible = new Map(aliases.filter((alias) => alias.line <= line).map((alias) => [alias.name, alias]));
  // A nested block's statements see the fields of the statement that opened it.
  const statement = context.state.sliceDoc(0, context.pos).match(/[^;]*(\{[^}]*)?$/)?.[0] ?? "";
  const fields = (statement.match(/\w+/g) ?? []).flatMap((name) => visible.get(name)?.fields ?? []);
  const options: Completion[] = [
    ...fields.map(({ name, type }) => ({ label: name, detail: type.slice(0, 40), type: "property", boost: 2 })),
    ...[...visible.keys()].map((label) => ({ label, type: "variable", boost: 1 })),
    ...KEYWORDS.map((label) => ({ label, type: "keyword" })),
    ...TYPES.map((label) => ({ label, type: "type" })),
    { label: "HCatLoader", apply: "org.apache.hive.hcatalog.pig.HCatLoader()", type: "function" },
    { label: "HCatStorer", apply: "org.apache.hive.hcatalog.pig.HCatStorer()", type: "function" },
  ];
  return { from: word.from, options, validFor: /^(\w|::)*$/ };
}
