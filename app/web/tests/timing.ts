// For bench/daemon.py: `node timing.ts LINK ROUTE SELECTOR ..` prints how long each screen takes, from a fresh load of
// the page until SELECTOR is painted, and how long a frame takes while its graph is dragged. Each is the middle of three.
import { openPage } from "./browser.ts";

const FRAMES = 20;
const [link = "", ...screens] = process.argv.slice(2);
const page = await openPage();
const middle = (times: number[]) => Math.round(times.sort((a, b) => a - b)[1] ?? 0);

async function open(route: string, selector: string): Promise<number> {
  await page.goto("about:blank");
  await page.goto(new URL(`#/${route}`, link).href, { waitUntil: "commit" });
  return page.evaluate(async (wanted) => {
    while (!document.querySelector(wanted)) await new Promise(requestAnimationFrame);
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now();
  }, selector);
}

const drag = () =>
  page.evaluate(async (frames) => {
    const start = performance.now();
    for (let frame = 0; frame < frames; frame++) {
      document.querySelector(".diagram")?.dispatchEvent(new PointerEvent("pointermove", { buttons: 1, movementY: -9 }));
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / frames;
  }, FRAMES);

await page.goto(link);
for (let at = 0; at < screens.length; at += 2) {
  const [route = "", selector = ""] = screens.slice(at);
  const opened = middle([await open(route, selector), await open(route, selector), await open(route, selector)]);
  const frame = selector === ".node" ? `, ${middle([await drag(), await drag(), await drag()])} ms a frame` : "";
  console.log(`  #/${route} opens in ${opened} ms${frame}`);
}
await page.context().browser()?.close();
