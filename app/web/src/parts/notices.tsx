// Ways to tell the user something.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Loaded } from "../live";

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Failure({ text }: { text?: string }) {
  return text ? (
    <pre class="failure" role="alert">
      {text}
    </pre>
  ) : null;
}

export function WhenLoaded<T>({ from, children }: { from: Loaded<T>; children: (data: T) => ComponentChildren }) {
  if (from.error) return <Failure text={from.error} />;
  return from.data ? children(from.data) : <div class="empty loading">Loading…</div>;
}

interface Toast {
  text: string;
  failed: boolean;
}

export function toast(text: string, failed = false) {
  dispatchEvent(new CustomEvent<Toast>("toast", { detail: { text, failed } }));
}

export function Toasts() {
  const [shown, setShown] = useState<Toast>();
  useEffect(() => {
    const show = (event: Event) => setShown((event as CustomEvent<Toast>).detail);
    addEventListener("toast", show);
    const timer = setTimeout(() => setShown(undefined), shown?.failed ? 12_000 : 4000);
    return () => {
      removeEventListener("toast", show);
      clearTimeout(timer);
    };
  }, [shown]);
  return <output>{shown && <div class={shown.failed ? "toast failed" : "toast"}>{shown.text}</div>}</output>;
}
