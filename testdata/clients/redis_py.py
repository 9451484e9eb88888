"""Usage: redis_py.py host port. Needs an empty server."""

import sys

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

print("passed with redis-py", redis.__version__)
