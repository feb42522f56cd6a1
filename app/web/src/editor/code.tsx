// A CodeMirror editor. Without `onChange` it only shows the text.
import { autocompletion, type CompletionContext, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic, Outline, Table } from "../types";
import { completePig, type Known, pigLanguage } from "./pig";

export type Syntax = "pig" | "sql" | "yaml" | "shell";

export function syntaxOf(file: string): Syntax {
  const ending = file.split(".").pop();
  return ending === "pig" || ending === "sql" ? ending : ending === "yaml" || ending === "yml" ? "yaml" : "shell";
}

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.atom], class: "code-keyword" },
  { tag: tags.string, class: "code-string" },
  { tag: tags.comment, class: "code-comment" },
  { tag: [tags.number, tags.meta, tags.typeName], class: "code-value" },
  { tag: [tags.function(tags.variableName), tags.standard(tags.name)], class: "code-function" },
]);

/** The fields of the tables that the text names. CodeMirror's own completion offers them only after `table.`. */
function completeColumns(context: CompletionContext, tables: Table[]) {
  const word = context.matchBefore(/[\w.]+/);
  if (!word || word.text.includes(".")) return null;
  const words = new Set(context.state.doc.toString().toLowerCase().match(/\w+/g));
  const fields = tables.filter(({ name }) => words.has(name.split(".").pop() ?? "")).flatMap((table) => table.fields);
  return {
    from: word.from,
    options: fields.map(({ name, type }) => ({ label: name, detail: type, type: "property" })),
  };
}

function support(syntax: Syntax, tables: Table[], known: () => Known): Extension {
  if (syntax === "pig") {
    return [pigLanguage, pigLanguage.data.of({ autocomplete: (at: CompletionContext) => completePig(at, known()) })];
  }
  if (syntax !== "sql") return StreamLanguage.define(syntax === "yaml" ? yaml : shell);
  const schema = Object.fromEntries(tables.map(({ name, fields }) => [name, fields.map((field) => field.name)]));
  return [
    sql({ dialect: PostgreSQL, schema, defaultSchema: "default", upperCaseKeywords: true }),
    PostgreSQL.language.data.of({ autocomplete: (at: CompletionContext) => completeColumns(at, tables) }),
  ];
}

/** The daemon counts characters; JavaScript counts UTF-16 units. */
function mark(doc: Text, { line = 1, column = 1, length = 1, message, hint }: Diagnostic) {
  const start = doc.line(Math.min(line, doc.lines));
  const after = (count: number) => start.from + [...start.text].slice(0, count).join("").length;
  const text = hint ? `${message}: ${hint}` : message;
  return { from: after(column - 1), to: after(column - 1 + length), severity: "error" as const, message: text };
}

interface Props {
  label: string;
  text: string;
  syntax: Syntax;
  hint?: string;
  tables?: Table[];
  outline?: Outline;
  onChange?: (text: string) => void;
}

export function Code(props: Props) {
  const { label, text, syntax, tables, outline, onChange } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const language = useRef(new Compartment()).current;
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const editing = [
      history(),
      closeBrackets(),
      bracketMatching(),
      autocompletion({ icons: false }),
      lintGutter(),
      // Tab is left to move the focus, and Ctrl-Enter to run the script.
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...lintKeymap]),
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && latest.current.onChange?.(state.doc.toString()),
      ),
    ];
    view.current = new EditorView({
      doc: text,
      parent: parent.current ?? undefined,
      extensions: [
        lineNumbers(),
        syntaxHighlighting(COLOURS),
        language.of([]),
        EditorView.contentAttributes.of({ "aria-label": label }),
        onChange ? editing : EditorState.readOnly.of(true),
      ],
    });
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== text) view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }, [text]);

  useEffect(() => {
    const known = () => ({ tables: tables ?? [], aliases: latest.current.outline?.aliases ?? [] });
    const extensions = [support(syntax, tables ?? [], known), props.hint ? placeholder(props.hint) : []];
    view.current?.dispatch({ effects: language.reconfigure(extensions) });
  }, [syntax, tables]);

  useEffect(() => {
    const state = view.current?.state;
    if (!state || !onChange) return;
    const placed = outline?.diagnostics.filter(({ line }) => line) ?? [];
    view.current?.dispatch(
      setDiagnostics(
        state,
        placed.map((each) => mark(state.doc, each)),
      ),
    );
  }, [outline]);

  return <div class="code" ref={parent} />;
}
