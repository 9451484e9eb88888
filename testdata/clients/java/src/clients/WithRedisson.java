package clients;

import static clients.Main.expect;
import static clients.Main.expectFailure;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.RBloomFilter;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

final class WithRedisson {
    static void run(String host, int port) throws Exception {
        var config = new Config();
        config.useSingleServer().setAddress("redis://" + host + ":" + port);
        var redisson = Redisson.create(config);
        bitSet(redisson);
        bloomFilter(redisson);
        lock(redisson.getLock("lock"));
        waitForLock(redisson.getLock("contended"));
        redisson.shutdown();
    }

    static void bitSet(RedissonClient redisson) {
        var month = redisson.getBitSet("month");
        var want = new BitSet();
        for (int day : List.of(1, 3, 4, 6)) {
            expect(month.set(day), false);
            want.set(day);
        }
        expect(month.get(3), true);
        expect(month.getByte(0), (byte) 90);
        month.set(10, 20);
        want.set(10, 20);
        expect(month.asBitSet(), want);
        expect(month.cardinality(), 14L);
        expect(month.size(), 24L);

        var mask = redisson.getBitSet("mask");
        mask.set(new long[] {3, 5, 19}, true);
        mask.and("month");
        expect(mask.asBitSet().stream().boxed().toList(), List.of(3, 19));
        expect(mask.length(), 20L);
        mask.not();
        expect(mask.cardinality(), 22L);
    }

    static void bloomFilter(RedissonClient redisson) {
        RBloomFilter<String> seen = redisson.getBloomFilter("seen");
        expect(seen.tryInit(100_000, 0.001), true);
        // On another handle, because even a refused tryInit leaves its size in the handle.
        expect(redisson.getBloomFilter("seen").tryInit(5, 0.5), false);
        expect(seen.add("ada"), true);
        expect(seen.add("ada"), false);
        var users = IntStream.range(0, 200).mapToObj(i -> "user:" + i).toList();
        expect(seen.add(users.subList(0, 100)), 100L);

        // A new handle reads the filter's size from the server.
        RBloomFilter<String> again = redisson.getBloomFilter("seen");
        expect(again.getExpectedInsertions(), 100_000L);
        expect(again.contains(users.subList(0, 100)), 100L);
        expect(again.contains(users.subList(100, 200)), 0L);
        expect(again.count(), 101L);
        expect(again.delete(), true);
        expect(seen.isExists(), false);
    }

    static void lock(RLock lock) throws Exception {
        lock.lock();
        lock.lock();
        expect(lock.getHoldCount(), 2);
        var stranger = new FutureTask<>(() -> {
            expectFailure("IllegalMonitorStateException", () -> {
                lock.unlock();
                return null;
            });
            return lock.tryLock();
        });
        Thread.ofPlatform().start(stranger);
        expect(stranger.get(), false);
        lock.unlock();
        expect(lock.isHeldByCurrentThread(), true);
        lock.unlock();
        expect(lock.isLocked(), false);
    }

    // A waiter sleeps until the lease ends, so only the message that unlock publishes can wake this one.
    static void waitForLock(RLock lock) throws Exception {
        lock.lock(1, TimeUnit.HOURS);
        var turn = new FutureTask<>(() -> {
            lock.lock();
            int holds = lock.getHoldCount();
            lock.unlock();
            return holds;
        });
        var waiter = Thread.ofPlatform().start(turn);
        while (!turn.isDone() && !sleepsOnSemaphore(waiter)) {
            Thread.sleep(1);
        }
        expect(turn.isDone(), false);
        lock.unlock();
        expect(turn.get(), 1);
        expect(lock.isLocked(), false);
    }

    // The thread's state would not do, since it also waits for each reply.
    static boolean sleepsOnSemaphore(Thread thread) {
        return Arrays.stream(thread.getStackTrace()).anyMatch(frame -> frame.getClassName().equals(Semaphore.class.getName()));
    }
}
