package clients;

import static clients.Main.expect;
import static clients.Main.expectFailure;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.data.redis.connection.BitFieldSubCommands;
import org.springframework.data.redis.connection.BitFieldSubCommands.BitFieldType;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStringCommands.BitOperation;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.session.Session;
import org.springframework.session.SessionRepository;
import org.springframework.session.data.redis.RedisSessionRepository;

@EnableAutoConfiguration
final class WithSpring {
    static void run(String host, int port) {
        var application = new SpringApplicationBuilder(WithSpring.class).bannerMode(Banner.Mode.OFF);
        try (var context = application.run("--spring.data.redis.host=" + host, "--spring.data.redis.port=" + port)) {
            var redis = context.getBean(StringRedisTemplate.class);
            bitmaps(redis);
            lock(redis);
            login(redis);
            checkIn(redis);
            checkInTheObviousWay(redis);
            session(sessions(context.getBean(LettuceConnectionFactory.class)), redis);

            var health = context.getBean("redisHealthContributor", ReactiveHealthIndicator.class).health().block();
            expect(health.getStatus(), Status.UP);
            expect(health.getDetails().get("version").toString().matches("\\d+\\.\\d+\\.\\d+"), true);
        }
    }

    static void bitmaps(StringRedisTemplate redis) {
        var values = redis.opsForValue();
        for (long day : List.of(1, 3, 4, 6)) {
            expect(values.setBit("month", day, true), false);
        }
        expect(values.getBit("month", 3), true);
        expect(values.bitField("month", BitFieldSubCommands.create().get(BitFieldType.unsigned(8)).valueAt(0)), List.of(90L));
        byte[] month = "month".getBytes(), missed = "missed".getBytes();
        expect(redis.executePipelined((RedisCallback<?>) connection -> {
            connection.stringCommands().bitOp(BitOperation.NOT, missed, month);
            connection.stringCommands().bitCount(missed);
            connection.stringCommands().bitPos(month, true);
            return null;
        }), List.of(1L, 4L, 1L));
    }

    // The first call meets NOSCRIPT, which Spring must recognize to send the source.
    static void lock(StringRedisTemplate redis) {
        var unlock = RedisScript.of(
                "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0", Long.class);
        expect(redis.opsForValue().setIfAbsent("lock", "ada", Duration.ofHours(1)), true);
        expect(redis.opsForValue().setIfAbsent("lock", "bob", Duration.ofHours(1)), false);
        expect(redis.execute(unlock, List.of("lock"), "bob"), 0L);
        expect(redis.execute(unlock, List.of("lock"), "ada"), 1L);
        expect(redis.hasKey("lock"), false);
    }

    static void login(StringRedisTemplate redis) {
        var user = Map.of("id", "42", "name", "小明");
        redis.opsForHash().putAll("login:token", user);
        expect(redis.expire("login:token", Duration.ofHours(1)), true);
        expect(redis.opsForHash().entries("login:token"), user);
        expect(redis.getExpire("login:token") > 0, true);
        expect(redis.delete("login:token"), true);
        expect(redis.opsForHash().entries("login:token"), Map.of());
    }

    static void checkIn(StringRedisTemplate redis) {
        // The example in docs/checkin.md.
        var script = RedisScript.of("return redis.call('CHECKIN.SIGN', KEYS[1], ARGV[1])", List.class);
        List<?> sign = redis.execute(script, List.of("rewards"), "42");
        String date = (String) sign.get(3);
        long streak = (Long) sign.get(5);

        expect(streak, 1L);
        expect(sign, List.of("new", 1L, "date", date, "streak", 1L, "total", 1L, "rank", 1L));
        expect(calendar(redis, "42", date), "1");
    }

    // docs/checkin.md warns of this, and can stop once it no longer throws.
    static void checkInTheObviousWay(StringRedisTemplate redis) {
        expectFailure("UnsupportedOperationException", () -> redis.execute((RedisCallback<?>) connection ->
                connection.execute("CHECKIN.SIGN", "rewards".getBytes(), "7".getBytes(), "2025-01-01".getBytes())));
        expect(calendar(redis, "7", "2025-01-01"), "1");
    }

    static String calendar(StringRedisTemplate redis, String user, String date) {
        var script = RedisScript.of("return redis.call('CHECKIN.CALENDAR', KEYS[1], unpack(ARGV))", String.class);
        return redis.execute(script, List.of("rewards"), user, date);
    }

    // The repository that a web application gets by default.
    static SessionRepository<?> sessions(RedisConnectionFactory connections) {
        var template = new RedisTemplate<String, Object>();
        template.setConnectionFactory(connections);
        template.setKeySerializer(RedisSerializer.string());
        template.setHashKeySerializer(RedisSerializer.string());
        template.afterPropertiesSet();
        return new RedisSessionRepository(template);
    }

    static <S extends Session> void session(SessionRepository<S> sessions, StringRedisTemplate redis) {
        S session = sessions.createSession();
        session.setAttribute("cart", List.of("tea", "milk"));
        sessions.save(session);

        String before = session.getId();
        session = sessions.findById(before);
        String after = session.changeSessionId(); // as a login does
        session.setAttribute("user", 42);
        sessions.save(session);
        expect(sessions.findById(before), null);
        expect(sessions.findById(after).getAttribute("cart"), List.of("tea", "milk"));
        expect(sessions.findById(after).getAttribute("user"), 42);
        expect(redis.getExpire("spring:session:sessions:" + after) > 0, true);

        sessions.deleteById(after);
        expect(sessions.findById(after), null);
    }
}
