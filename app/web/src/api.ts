// Calls to the daemon. The token is kept in local storage: a cookie would also go to every other port of this host.

type Query = Record<string, string | number | boolean | undefined>;

interface Call {
  query?: Query;
  body?: object;
  signal?: AbortSignal;
}

export const session = {
  token: () => localStorage.getItem("token"),
  set(token: string | null) {
    if (token) localStorage.setItem("token", token);
    else localStorage.removeItem("token");
    dispatchEvent(new Event("session"));
  },
};

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return path.split("/").map(encodeURIComponent).join("/") + (search && `?${search}`);
}

async function send(method: string, target: string, { body, signal }: Call): Promise<Response> {
  const response = await fetch(`api/${target}`, {
    method,
    signal,
    headers: { Authorization: `Bearer ${session.token()}` },
    body: body instanceof Blob ? body : JSON.stringify(body),
  });
  if (response.status === 401) session.set(null);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? refusal.error ?? response.statusText);
}

/** `target` comes from `withQuery`. */
export async function get<T>(target: string, signal?: AbortSignal): Promise<T> {
  return (await send("GET", target, { signal })).json();
}

export async function call<T>(method: string, path: string, options: Call = {}): Promise<T> {
  return (await send(method, withQuery(path, options.query), options)).json();
}

/** The lines of an answer, as they come. */
export async function* lines(method: string, path: string, options: Call): AsyncGenerator<string> {
  const response = await send(method, withQuery(path, options.query), options);
  let rest = "";
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const parts = piece.value.split("\n");
    parts[0] = rest + parts[0];
    rest = parts.pop() ?? "";
    yield* parts;
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
