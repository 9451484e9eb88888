// Usage: node-redis.js host port. Needs an empty server.
import { deepStrictEqual as expect, rejects } from "node:assert";
import { createClient, WatchError } from "redis";

const [host, port] = process.argv.slice(2);
const connect = () => createClient({ url: `redis://${host}:${port}` }).connect();
const r = await connect();
const other = await connect();

for (const day of [1, 3, 4, 6]) expect(await r.setBit("month", day, 1), 0);
expect(await r.get("month"), "Z");
expect(await r.bitField("month", [{ operation: "GET", encoding: "u8", offset: 0 }]), [90]);
expect(await r.bitOp("NOT", "missed", "month"), 1);
expect(await r.bitPos("missed", 0), 1);

const pipeline = r.multi();
for (let user = 0; user < 1000; user++) pipeline.setBit("online", user * 1000, 1);
expect(await pipeline.bitCount("online").execAsPipeline(), [...Array(1000).fill(0), 1000]);

expect(await r.multi().incr("visits").sAdd("joined", "7").sMembers("joined").exec(), [1, 1, ["7"]]);

await r.watch("visits");
await other.incr("visits");
await rejects(r.multi().incr("visits").exec(), WatchError);
expect(await r.get("visits"), "2");

await r.sendCommand(["CHECKIN.SIGN", "daily", "7", "2024-12-31"]);
const signed = await r.sendCommand(["CHECKIN.SIGN", "daily", "7", "2025-01-01"]);
expect({ ...signed }, { new: 1, date: "2025-01-01", streak: 2, total: 2, rank: 1 });
expect(await r.sendCommand(["CHECKIN.CALENDAR", "daily", "7", "2024-12-30..2025-01-02"]), "0110");

await Promise.all([r.close(), other.close()]);
console.log("passed with node-redis");
