package clients;

import static clients.Main.expect;

import io.lettuce.core.BitFieldArgs;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScoredValue;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

final class WithLettuce {
    static void run(String host, int port) throws Exception {
        try (var client = RedisClient.create(RedisURI.create(host, port))) {
            var connection = client.connect();
            var r = connection.sync();
            var other = client.connect().sync();

            for (long day : List.of(1, 3, 4, 6)) {
                expect(r.setbit("month", day, 1), 0L);
            }
            expect(r.get("month"), "Z");
            expect(r.bitfield("month", BitFieldArgs.Builder.get(BitFieldArgs.unsigned(8), 0)), List.of(90L));
            expect(r.bitopNot("missed", "month"), 1L);
            expect(r.bitpos("missed", false), 1L);
            expect(r.eval("return redis.call('BITCOUNT', KEYS[1])", ScriptOutputType.INTEGER, "month"), 4L);

            for (long user = 0; user < 1000; user++) {
                connection.async().setbit("online", user * 1000, 1);
            }
            expect(connection.async().bitcount("online").get(), 1000L);

            r.multi();
            r.incr("visits");
            r.sadd("joined", "7");
            r.smembers("joined");
            expect(r.exec().stream().toList(), List.of(1L, 1L, Set.of("7")));

            r.watch("visits");
            other.incr("visits");
            r.multi();
            r.incr("visits");
            expect(r.exec().wasDiscarded(), true);
            expect(r.get("visits"), "2");

            expect(r.hset("user", Map.of("name", "ada", "level", "3")), 2L);
            expect(r.hgetall("user"), Map.of("name", "ada", "level", "3"));
            expect(r.zincrby("points", 2.5, "ada"), 2.5);
            expect(r.zrangeWithScores("points", 0, -1), List.of(ScoredValue.just(2.5, "ada")));

            var job = connection.async().blpop(0, "jobs");
            while (!other.info("clients").contains("blocked_clients:1")) {
                Thread.sleep(1);
            }
            other.rpush("jobs", "pay");
            expect(job.get(), KeyValue.just("jobs", "pay"));

            var heard = new CompletableFuture<String>();
            var subscriber = client.connectPubSub();
            subscriber.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String channel, String message) {
                    heard.complete(channel + " " + message);
                }
            });
            subscriber.sync().subscribe("signed");
            expect(r.publish("signed", "42"), 1L);
            expect(heard.get(), "signed 42");
        }
    }
}
