"""Usage: redis_py.py host port. Needs an empty server."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import redis


def expect(got, want):
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


def connect():
    return redis.Redis(host=sys.argv[1], port=int(sys.argv[2]))


r = connect()

for day in (1, 3, 4, 6):
    expect(r.setbit("month", day, 1), 0)
expect(r.get("month"), b"Z")
expect(r.bitfield("month").get("u8", 0).execute(), [90])
expect(r.bitop("NOT", "missed", "month"), 1)
expect(r.bitpos("missed", 0), 1)

pipeline = r.pipeline(transaction=False)
for user in range(1000):
    pipeline.setbit("online", user * 1000, 1)
expect(pipeline.bitcount("online").execute(), [0] * 1000 + [1000])

transaction = r.pipeline().incr("visits").sadd("joined", "7").smembers("joined")
expect(transaction.execute(), [1, 1, {b"7"}])

with r.pipeline() as transaction:
    transaction.watch("visits")
    connect().incr("visits")
    transaction.multi()
    try:
        transaction.incr("visits").execute()
        raise AssertionError("EXEC ran after a watched key changed")
    except redis.WatchError:
        expect(r.get("visits"), b"2")

r.execute_command("CHECKIN.SIGN", "daily", 7, "2024-12-31")
expect(
    r.execute_command("CHECKIN.SIGN", "daily", 7, "2025-01-01"),
    {b"new": 1, b"date": b"2025-01-01", b"streak": 2, b"total": 2, b"rank": 1},
)
expect(r.execute_command("CHECKIN.CALENDAR", "daily", 7, "2024-12-30..2025-01-02"), b"0110")

lock, rival = r.lock("lock", timeout=3600), connect().lock("lock")
with lock:
    expect(rival.acquire(blocking=False), False)
    expect(lock.extend(3600), True)
    expect(r.ttl("lock") > 3600, True)
    expect(lock.reacquire(), True)
    expect(r.ttl("lock") <= 3600, True)
expect(rival.acquire(blocking=False), True)
r.set("lock", "stolen")
try:
    rival.release()
    raise AssertionError("released a lock that another holds")
except redis.exceptions.LockNotOwnedError:
    expect(r.get("lock"), b"stolen")

expect(r.hset("user", mapping={"name": "ada", "level": 3}), 2)
expect(r.hincrby("user", "level", 2), 5)
expect(r.hgetall("user"), {b"name": b"ada", b"level": b"5"})

expect(r.zadd("points", {"ada": 2.5, "bob": 3}), 2)
expect(r.zincrby("points", 1, "ada"), 3.5)
expect(dict(r.zrange("points", 0, -1, withscores=True)), {b"bob": 3.0, b"ada": 3.5})
expect(r.zrevrank("points", "ada"), 0)

with ThreadPoolExecutor() as pool:
    job = pool.submit(r.blpop, "jobs")
    while not job.done() and r.info("clients")["blocked_clients"] == 0:
        time.sleep(0.001)
    expect(r.rpush("jobs", "pay", "thank"), 2)
    expect(list(job.result()), [b"jobs", b"pay"])
expect(r.lrange("jobs", 0, -1), [b"thank"])

with r.pubsub() as subscriber:
    subscriber.psubscribe("signed:*")
    messages = subscriber.listen()
    expect(next(messages)["type"], "psubscribe")
    expect(r.publish("signed:daily", 7), 1)
    expect(
        next(messages),
        {"type": "pmessage", "pattern": b"signed:*", "channel": b"signed:daily", "data": b"7"},
    )

print("passed with redis-py", redis.__version__)
