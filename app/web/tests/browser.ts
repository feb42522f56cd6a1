// The machine's own Chromium, headless.
import { spawnSync } from "node:child_process";
import { chromium, type Page } from "playwright-core";

/** Empty if there is none. */
export const CHROMIUM = spawnSync("sh", ["-c", "command -v chromium || command -v chromium-browser"])
  .stdout.toString()
  .trim();

export async function openPage(): Promise<Page> {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  const browser = await chromium.launch({ executablePath: CHROMIUM, args });
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
  page.setDefaultTimeout(60_000);
  return page;
}
