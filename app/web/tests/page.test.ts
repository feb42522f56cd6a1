// Uses the page in headless Chromium, against a daemon of its own. With SCREENSHOTS=FOLDER, it saves each screen there.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import type { Page } from "playwright-core";
import { CHROMIUM, openPage } from "./browser.ts";

if (!CHROMIUM) {
  console.log("skipped: there is no Chromium on the PATH");
  process.exit();
}

const root = mkdtempSync(join(tmpdir(), "drover-page-"));
const HOSTILE = "=1+1<img src=x onerror=alert(1)>";
const mistakes: string[] = [];
let daemon: ChildProcess;
let page: Page;

function write(name: string, text: string) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), text);
}

const button = (name: string) => page.getByRole("button", { name, exact: true });
const link = (name: string | RegExp) => page.getByRole("link", { name, exact: true }).first();
const see = (text: string | RegExp) => page.getByText(text).first().waitFor();
const type = (text: string) => page.getByRole("textbox", { name: "Script" }).fill(text);

async function shoot(name: string) {
  if (!process.env.SCREENSHOTS) return;
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
}

before(async () => {
  write("drover.yaml", "");
  daemon = spawn(process.env.DROVER ?? "drover", ["-C", root, "daemon", "--port", "0"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  assert(daemon.stdout);
  const [printed] = await once(daemon.stdout, "data");
  page = await openPage();
  page.on("pageerror", (error) => mistakes.push(error.message));
  page.on("dialog", (dialog) =>
    dialog.type() === "alert" ? mistakes.push("data ran as code") : dialog.accept("revenue"),
  );
  await page.goto(String(printed).trim());
});

afterEach(() => assert.deepEqual(mistakes, []));

after(async () => {
  await page?.context().browser()?.close();
  daemon.kill();
  await once(daemon, "exit");
  rmSync(root, { recursive: true });
});

test("made-up red-light tickets, from upload to chart", async () => {
  await see("No views yet");
  assert.doesNotMatch(page.url(), /token/);

  const cameras = ["Mill Road", "Harbour Street", "North Bridge", HOSTILE];
  const tickets = cameras.flatMap((camera, rank) =>
    Array.from(
      { length: 40 - 10 * rank },
      (_, n) => `${5000000000 + 100 * rank + n},2024-04-${10 + (n % 20)},X${n},car,north,${camera}\n`,
    ),
  );
  await link("Import").click();
  await page
    .getByLabel("File")
    .setInputFiles({ name: "tickets.txt", mimeType: "text/plain", buffer: Buffer.from(tickets.join("")) });
  for (const [index, name] of ["ticket_id", "date", "plate", "vehicle", "district", "camera_address"].entries()) {
    await page.getByLabel(`Name of column ${index + 1}`).fill(name);
  }
  await page.getByLabel("Type of column 1").selectOption("string");
  await shoot("import");
  await button("Create table").click();
  await see("Query this table");
  await see(HOSTILE);
  await shoot("rows");

  await link("Editor").click();
  const load = "tickets = LOAD 'default.tickets' USING org.apache.hcatalog.pig.HCatLoader();\n";
  await type(`${load}cameras = GROUP tickets BY camera_adress;\nDUMP cameras;`);
  await see(/Line 2.*did you mean 'camera_address'/);
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "camera_adress");
  await type(load);
  await page.keyboard.type("cameras = GROUP tickets BY camera_a");
  await page.getByRole("option", { name: /camera_address/ }).waitFor();
  await shoot("completion");

  await type(`${load}cameras = GROUP tickets BY camera_address;
results = FOREACH cameras GENERATE group AS camera_address, COUNT(tickets) * 100 AS revenue;
ordered = ORDER results BY revenue DESC;
DUMP ordered;`);
  await page.keyboard.press("Control+Enter");
  await see(/4 rows in/);
  assert.deepEqual(await page.locator(".panel tbody tr").first().locator("td").allInnerTexts(), [cameras[0], "4000"]);
  await shoot("results");
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download CSV").click()]);
  assert.equal(readFileSync(await download.path(), "utf8").split("\r\n")[4], `"'${HOSTILE}",1000`);

  await link("chart").click();
  await page.getByRole("img", { name: "bar chart of revenue by camera_address" }).waitFor();
  await shoot("chart");
  await page.getByLabel("Chart", { exact: true }).selectOption("line");
  await page.getByRole("img", { name: "line chart of revenue by camera_address" }).waitFor();
  await link("plan").click();
  await page.locator(".node", { hasText: "ordered" }).first().waitFor();
  await shoot("plan");
  await link("illustrate").click();
  await page.locator(".panel h2", { hasText: "ordered" }).waitFor();
  await shoot("illustrate");
  await button("Save").click();
  await link("revenue.pig").waitFor();
  assert.match(readFileSync(join(root, "scripts/revenue.pig"), "utf8"), /DUMP ordered/);

  await link("+ New script").click();
  await page.getByLabel("Language").selectOption("sql");
  await see("SELECT * FROM my_table");
  await type("SELECT day(date) AS day, count(*) AS tickets FROM tickets GROUP BY 1");
  await button("Run").click();
  await see(/20 rows in/);
  await link("chart").click();
  await page.getByLabel("Chart", { exact: true }).selectOption("scatter");
  await page.getByRole("img", { name: "scatter chart of tickets by day" }).waitFor();
  await shoot("scatter");
  await type("SELECT max(hash(n)) FROM range(10000000000000) AS numbers(n)");
  await button("Run").click();
  await button("Cancel").click();
  await see("Cancelled.");
});

test("a failure leads to its log and its fix", async () => {
  const script = (least: number) => `n = LOAD '\${raw.fullPath}' AS (fine:int);
ASSERT n BY fine > ${least}, 'a fine is too low';
STORE n INTO '\${this.fullPath}';\n`;
  for (const day of [1, 2, 3]) write(`data/2024-03-0${day}/fines.txt`, `${day === 2 ? 5 : 100}\n`);
  write("views/city/raw.yaml", `parameters: {day: date}\nlocation: data/\${day}\nfields: {amount: int}\n`);
  write("views/city/fines.pig", script(10));
  write(
    "views/city/fines.yaml",
    `parameters: {day: date}\ndependsOn: {raw: 'city/raw/\${day}'}\npig: {script: fines.pig}\n`,
  );

  await link("Graph").click();
  await link("city/fines: failed").waitFor();
  await shoot("graph");
  await page.getByLabel("Show").selectOption("packages");
  await link("Package city: failed").click();
  await link("city/raw: materialized").waitFor();
  await link("city/raw: materialized").hover();
  await page.locator("path.traced[d^=M]").waitFor({ state: "attached" });
  assert.equal(await link(/^default\/tickets: /).count(), 0);
  await page.getByRole("link", { name: /^city\/fines\/2024-03-02 failed assertion/ }).click();
  await page.getByRole("log").getByText("a fine is too low").waitFor();
  await shoot("log");
  await link("Edit views/city/fines.pig").click();
  await see("No mistakes found");
  await type(script(1));
  await button("Save").click();
  await link("Go to city/fines").click();
  await page.locator("header .badge.materialized").waitFor();

  await button("Pause").click();
  await button("Resume").waitFor();
  write("views/city/fines.pig", script(2));
  await page.locator("ins", { hasText: "fine > 2" }).waitFor();
  await shoot("stale");
  await button("Backfill…").click();
  await page.getByLabel("day from").fill("2024-03-01");
  await page.getByLabel("day to").fill("2024-03-02");
  await shoot("backfill");
  await button("Start").click();
  await link("partitions").click();
  await link("2024-03-02: 1 materialized").waitFor();
  await link("2024-03-03: 1 waiting").waitFor();
  await shoot("calendar");
  for (const [tab, text] of Object.entries({ history: "a fine is too low", script: "dependsOn" })) {
    await link(tab).click();
    await see(text);
    await shoot(tab);
  }
  await link("lineage").click();
  await page.locator(".node", { hasText: "amount" }).waitFor();
  await shoot("lineage");

  // A shared link asks for the token, and then leads to the same screen.
  const token = await page.evaluate(() => localStorage.getItem("token"));
  await button("Sign out").click();
  await page.getByLabel("Token").fill(token ?? "");
  await shoot("sign-in");
  await page.keyboard.press("Enter");
  await page.locator(".node", { hasText: "amount" }).waitFor();
  await button("Light or dark").click();
  await page.reload();
  await page.locator("html[data-theme=dark]").waitFor();
});
