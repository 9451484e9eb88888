package clients;

import static clients.Main.expect;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.args.BitOP;
import redis.clients.jedis.params.ScanParams;

final class WithJedis {
    static void run(String host, int port) {
        try (var jedis = RedisClient.create(host, port)) {
            bitmaps(jedis);
            transactions(jedis);
            collections(jedis);
            checkIn(jedis);
        }
    }

    static void bitmaps(RedisClient jedis) {
        for (long day : List.of(1, 3, 4, 6)) {
            expect(jedis.setbit("month", day, true), false);
        }
        expect(jedis.get("month"), "Z");
        expect(jedis.bitfield("month", "GET", "u8", "0"), List.of(90L));
        expect(jedis.bitop(BitOP.NOT, "missed", "month"), 1L);
        expect(jedis.bitpos("missed", false), 1L);
        expect(jedis.evalsha(jedis.scriptLoad("return redis.call('BITCOUNT', KEYS[1])"), 1, "month"), 4L);

        try (var pipeline = jedis.pipelined()) {
            for (long user = 0; user < 1000; user++) {
                pipeline.setbit("online", user * 1000, true);
            }
            var online = pipeline.bitcount("online");
            pipeline.sync();
            expect(online.get(), 1000L);
        }
    }

    static void transactions(RedisClient jedis) {
        try (var transaction = jedis.multi()) {
            transaction.incr("visits");
            transaction.sadd("joined", "7");
            transaction.smembers("joined");
            expect(transaction.exec(), List.of(1L, 1L, Set.of("7")));
        }
        try (var transaction = jedis.transaction(false)) {
            transaction.watch("visits");
            jedis.incr("visits"); // on another connection of the pool
            transaction.multi();
            transaction.incr("visits");
            expect(transaction.exec(), null);
        }
        expect(jedis.get("visits"), "2");
    }

    static void collections(RedisClient jedis) {
        // Enough fields that a server must page them.
        var fields = IntStream.range(0, 3000).boxed().collect(Collectors.toMap(i -> "field:" + i, i -> "" + i));
        expect(jedis.hset("wide", fields), 3000L);
        var met = new HashSet<Map.Entry<String, String>>();
        var cursor = ScanParams.SCAN_POINTER_START;
        do {
            var page = jedis.hscan("wide", cursor);
            met.addAll(page.getResult());
            cursor = page.getCursor();
        } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
        expect(met, fields.entrySet());

        expect(jedis.zadd("points", Map.of("ada", 2.5, "bob", 3.0)), 2L);
        expect(jedis.zincrby("points", 1, "ada"), 3.5);
        expect(jedis.zrangeWithScores("points", 0, -1).stream().map(t -> t.getElement() + t.getScore()).toList(),
                List.of("bob3.0", "ada3.5"));
    }

    static void checkIn(RedisClient jedis) {
        // The example in docs/checkin.md.
        var command = new CommandArguments(() -> "CHECKIN.SIGN".getBytes()).key("rewards").add("42");
        var sign = jedis.executeCommand(new CommandObject<>(command, BuilderFactory.ENCODED_OBJECT_MAP));
        String date = (String) sign.get("date");
        long streak = (Long) sign.get("streak");

        expect(streak, 1L);
        expect(sign, Map.of("new", 1L, "date", date, "streak", 1L, "total", 1L, "rank", 1L));
        var calendar = new CommandArguments(() -> "CHECKIN.CALENDAR".getBytes()).key("rewards").add("42").add(date);
        expect(jedis.executeCommand(new CommandObject<>(calendar, BuilderFactory.STRING)), "1");
    }
}
