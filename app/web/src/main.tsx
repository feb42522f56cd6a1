// The frame around every screen: signing in, navigation, and what the daemon has to say.
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { session } from "./api";
import { EditorScreen } from "./editor/screen";
import { Reloads, Revision, useEvents, useLoaded } from "./live";
import { Icon } from "./parts/icon";
import { Empty, Toasts } from "./parts/notices";
import { steer } from "./parts/steer";
import { link, type Route, useRoute } from "./route";
import { GraphScreen } from "./screens/graph";
import { ImportScreen } from "./screens/import";
import { ViewsScreen } from "./screens/views";
import type { DaemonStatus, ViewSummary } from "./types";
import { History } from "./view/history";
import { ViewScreen } from "./view/screen";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/screens.css";

const SCREENS = { graph: "Graph", views: "Views", runs: "Runs", editor: "Editor", import: "Import" } as const;

function Screen({ route: { path, query }, views }: { route: Route; views: ViewSummary[] }) {
  switch (path[0] ?? "graph") {
    case "graph":
      return <GraphScreen views={views} query={query} />;
    case "views": {
      const name = path.slice(1).join("/");
      return name ? <ViewScreen key={name} {...{ name, views, query }} /> : <ViewsScreen {...{ views, query }} />;
    }
    case "runs":
      return (
        <div class="page">
          <h1>Runs</h1>
          <History pattern="" />
        </div>
      );
    case "editor":
      return <EditorScreen key={query.file} query={query} />;
    case "import":
      return <ImportScreen />;
    default:
      return <Empty title="There is no such page" />;
  }
}

function Banners({ status, connected }: { status?: DaemonStatus; connected: boolean }) {
  if (!connected) return <output class="banner failed">The daemon does not answer. Trying again…</output>;
  return (
    <>
      {!!status?.problems.length && (
        <div class="banner failed" role="alert">
          <strong>A definition is broken. The last good ones stay in use.</strong>
          {status.problems.slice(0, 3).map((problem) => (
            <div key={problem.text} class="row">
              <pre class="grow">{problem.text}</pre>
              {problem.file?.startsWith("views/") && (
                <a class="button" href={link("editor", { file: problem.file })}>
                  Edit {problem.file}
                </a>
              )}
            </div>
          ))}
        </div>
      )}
      {status?.trouble && (
        <div class="banner failed" role="alert">
          <strong>Nothing can be built.</strong>
          <pre>{status.trouble}</pre>
        </div>
      )}
      {status?.paused.map((pattern) => (
        <div key={pattern} class="banner stale row">
          <span class="grow">
            Paused: <code>{pattern}</code> is built only on request.
          </span>
          <button type="button" onClick={() => steer("resume", pattern)}>
            Resume
          </button>
        </div>
      ))}
    </>
  );
}

const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? (SYSTEM_IS_DARK.matches ? "dark" : "light");
  dispatchEvent(new Event("theme"));
}

function toggleTheme() {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
}

function focusSearch(event: KeyboardEvent) {
  const typing = event.target instanceof Element && event.target.closest("input, select, [contenteditable]");
  const search = document.querySelector<HTMLElement>("input[type=search]");
  if (event.key !== "/" || typing || !search) return;
  event.preventDefault();
  search.focus();
}

function Frame() {
  const route = useRoute();
  const { revision, reloads, connected } = useEvents();
  const status = useLoaded<DaemonStatus>("status", revision).data;
  const views = useLoaded<{ views: ViewSummary[] }>("graph", revision).data?.views;
  useEffect(() => {
    document.title = [route.path.slice(1).join("/"), status?.project, "drover"].filter(Boolean).join(" · ");
  }, [route, status]);
  return (
    <Revision.Provider value={revision}>
      <nav class="sidebar" aria-label="Main">
        <a class="brand" href="#/graph">
          <Icon name="logo" /> <span>drover</span>
        </a>
        <div class="project">
          {status?.project} {status?.environment && <span class="tag">{status.environment}</span>}
        </div>
        {(Object.keys(SCREENS) as (keyof typeof SCREENS)[]).map((name) => (
          <a key={name} href={link(name)} aria-current={(route.path[0] ?? "graph") === name ? "page" : undefined}>
            <Icon name={name} /> <span>{SCREENS[name]}</span>
            {name === "views" && !!status?.counts.failed && <b title="Failed partitions">{status.counts.failed}</b>}
          </a>
        ))}
        <div class="grow" />
        <button type="button" onClick={toggleTheme}>
          <Icon name="theme" /> <span>Light or dark</span>
        </button>
        <button type="button" onClick={() => session.set(null)}>
          <Icon name="leave" /> <span>Sign out</span>
        </button>
      </nav>
      <main>
        <Banners status={status} connected={connected} />
        <Reloads.Provider value={reloads}>{views && <Screen route={route} views={views} />}</Reloads.Provider>
      </main>
      <Toasts />
    </Revision.Provider>
  );
}

function SignIn() {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const typed = String(new FormData(event.target as HTMLFormElement).get("token"));
    session.set(typed.trim().replace(/.*#token=/, ""));
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <div class="brand">
        <Icon name="logo" /> drover
      </div>
      <p>
        Open the link that <code>drover daemon</code> printed, or paste the token from <code>.drover/daemon.json</code>.
      </p>
      <label>
        Token <input name="token" type="password" required autocomplete="off" />
      </label>
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}

function App() {
  const [token, setToken] = useState(session.token);
  useEffect(() => {
    const update = () => setToken(session.token());
    addEventListener("session", update);
    return () => removeEventListener("session", update);
  }, []);
  return token ? <Frame key={token} /> : <SignIn />;
}

/** The printed link has the token after its `#`, which no server or proxy sees. It must not stay in a shared link. */
function takeToken() {
  if (!location.hash.startsWith("#token=")) return;
  const token = location.hash.slice("#token=".length);
  history.replaceState(null, "", "#/graph");
  session.set(token);
}

takeToken();
addEventListener("hashchange", takeToken);
addEventListener("keydown", focusSearch);
SYSTEM_IS_DARK.addEventListener("change", applyTheme);
applyTheme();
render(<App />, document.body);
