// Usage: node-redis-4.js host port. Needs an empty server.
// This version holds a cursor in a double.
import { deepStrictEqual as expect, ok } from "node:assert";
import { createClient } from "redis4";

const [host, port] = process.argv.slice(2);
const r = await createClient({ url: `redis://${host}:${port}` }).connect();

// Enough names that a server must page them, in sorted order.
const names = Array.from({ length: 3000 }, (_, i) => `name:${1000 + i}`);
await r.mSet(names.map((name) => [name, "1"]));
await r.sAdd("members", names);
for (const walk of [r.scanIterator({ MATCH: "name:*" }), r.sScanIterator("members")]) {
  const met = [];
  for await (const name of walk) ok(met.push(name) <= names.length, "the walk repeats names");
  expect(met.sort(), names);
}

for (const day of [1, 3, 4, 6]) expect(await r.setBit("month", day, 1), 0);
expect(await r.multi().get("month").bitCount("month").exec(), ["Z", 4]);

await r.sendCommand(["CHECKIN.SIGN", "daily", "7", "2024-12-31"]);
expect(await r.sendCommand(["CHECKIN.CALENDAR", "daily", "7", "2024-12-30..2025-01-02"]), "0100");

await r.quit();
console.log("passed with node-redis 4");
