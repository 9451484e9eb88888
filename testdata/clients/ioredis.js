// Usage: ioredis.js host port. Needs an empty server.
import { deepStrictEqual as expect } from "node:assert";
import Redis from "ioredis";

const [host, port] = process.argv.slice(2);
const r = new Redis(Number(port), host);
const other = new Redis(Number(port), host);
const succeeded = (replies) => replies.map((reply) => [null, reply]);

for (const day of [1, 3, 4, 6]) expect(await r.setbit("month", day, 1), 0);
expect(await r.get("month"), "Z");
expect(await r.bitfield("month", "GET", "u8", 0), [90]);
expect(await r.bitop("NOT", "missed", "month"), 1);
expect(await r.bitpos("missed", 0), 1);

const pipeline = r.pipeline();
for (let user = 0; user < 1000; user++) pipeline.setbit("online", user * 1000, 1);
expect(await pipeline.bitcount("online").exec(), succeeded([...Array(1000).fill(0), 1000]));

expect(await r.multi().incr("visits").sadd("joined", "7").smembers("joined").exec(), succeeded([1, 1, ["7"]]));

await r.watch("visits");
await other.incr("visits");
expect(await r.multi().incr("visits").exec(), null);
expect(await r.get("visits"), "2");

await r.call("CHECKIN.SIGN", "daily", 7, "2024-12-31");
const signed = await r.call("CHECKIN.SIGN", "daily", 7, "2025-01-01");
expect(signed, ["new", 1, "date", "2025-01-01", "streak", 2, "total", 2, "rank", 1]);
expect(await r.call("CHECKIN.CALENDAR", "daily", 7, "2024-12-30..2025-01-02"), "0110");

await Promise.all([r.quit(), other.quit()]);
console.log("passed with ioredis");
