// Usage: dashboard.js host port http-address password chromium. Needs an empty server.
import { deepStrictEqual as expect, match, notStrictEqual as differ } from "node:assert";
import Redis from "ioredis";
import { chromium } from "playwright-core";

const [host, port, address, password, executablePath] = process.argv.slice(2);
const home = `http://${address}/`;
const markup = `<img src=x onerror="alert(1)">&a=b#c+%41`;
const binary = Buffer.from("\xff\x00\r\n", "latin1");

const r = new Redis(Number(port), host, { password });
const daysAgo = (n) => new Date(Date.now() - n * 86_400_000).toISOString().slice(0, 10);
await r.call("CHECKIN.CONFIG", "daily", "TZ", "UTC");
await r.call("CHECKIN.LOAD", "daily", "ann", ...Array.from({ length: 40 }, (_, n) => daysAgo(n)));
await r.call("CHECKIN.LOAD", "daily", markup, daysAgo(0), daysAgo(1));
await r.call("CHECKIN.LOAD", "daily", binary, daysAgo(3), daysAgo(4), daysAgo(5));
await r.call("CHECKIN.LOAD", "daily", "w".repeat(256), daysAgo(0));
await r.call("BITMAP.ADD", "online", 20, 888_888_888);
await r.call("BITMAP.ADD", markup + "w".repeat(500), "9223372036854775807");
await r.sadd(binary, markup);
r.disconnect();

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const problems = [];

async function visit(options) {
  const page = await browser.newPage({ httpCredentials: { username: "anyone", password }, ...options });
  page.on("console", (message) => problems.push(message.text())); // the CSP reports here
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(home) || problems.push(request.url()));
  const text = (selector = "main") => page.locator(selector).first().innerText();
  const check = async () => {
    await page.waitForLoadState();
    const { width } = options.viewport;
    expect(await page.evaluate(() => document.documentElement.scrollWidth), width, `${page.url()} is wider than ${width}`);
    expect(await page.locator("main img").count(), 0);
  };
  const follow = async (locator) => {
    const before = page.url();
    await locator.click();
    await page.waitForURL((url) => url.href !== before);
    await check();
  };
  const link = (name) => page.getByRole("link", { name }).first();
  const fill = (selector) => page.locator(selector).first().evaluate((shape) => getComputedStyle(shape).fill);

  await page.goto(home);
  await check();
  match(await text(".headline"), /106\.0 MiB saved/);

  await follow(link("daily"));
  match(await text("#user"), /User ann\s+streak 40/);
  expect(await page.locator(".months rect.signed").count(), 40);
  differ(await fill(".months rect.signed"), await fill(".months rect.missed"));
  differ((await page.locator(".chart path.area").boundingBox()).height, 0);
  match(await text(".grid"), /100%/);
  await follow(link(markup));
  expect(await text("#user .name"), markup);
  await page.getByLabel("User", { exact: true }).fill(String.raw`\xff\x00\x0d\x0a`);
  await follow(page.getByRole("button", { name: "Show" }));
  match(await text("#user"), /total 3/);

  await follow(link("Keys"));
  await follow(link(String.raw`\xff`));
  expect(await text(".chips li"), markup);
  await follow(link("Keys"));
  await follow(link(markup));
  match(await text(), /9223372036854775807/);
  await follow(link("Keys"));
  await page.getByLabel("Search").fill("line");
  await follow(page.getByRole("button", { name: "Search" }));
  expect(await page.locator("td a").allInnerTexts(), ["online"]);

  await follow(link("online"));
  for (let zoom = 0; zoom < 2; zoom++) await follow(page.locator(".map a").last());
  match(await text(), /A cell is one bit.*888888888/s);
}

try {
  await visit({ viewport: { width: 1280, height: 800 } });
  await visit({ viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  expect(problems, []);

  const stranger = await browser.newPage({ httpCredentials: { username: "anyone", password: "wrong" } });
  expect((await stranger.goto(home)).status(), 401);
  console.log("passed with Chromium", browser.version());
} finally {
  await browser.close();
}
