package clients;

import static clients.Main.expect;
import static clients.Main.expectFailure;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64Bitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.RedisClient;

record WithRoaring(RedisClient jedis) {
    interface Serializer {
        void write(DataOutput out) throws IOException;
    }

    static void run(String host, int port) throws IOException {
        try (var jedis = RedisClient.create(host, port)) {
            var test = new WithRoaring(jedis);
            test.narrow(new long[0]);
            test.narrow(LongStream.concat(everyContainer(0), LongStream.of(1L << 31, (1L << 32) - 1)).toArray());
            test.wide(new long[0]);
            test.wide(new long[] {5});
            test.wide(LongStream.of(0, 1L << 32, 1L << 62).flatMap(WithRoaring::everyContainer).toArray());
            // The root of a Roaring64Bitmap has another layout for up to 4, 16, 48 and 256 children.
            for (int children : List.of(4, 16, 48, 256)) {
                test.wide(LongStream.range(0, children).map(i -> Long.MAX_VALUE - (i << 32)).sorted().toArray());
            }
        }
    }

    // An array, a bitset, and runs across several containers.
    static LongStream everyContainer(long base) {
        return LongStream.range(0, 400_000)
                .filter(i -> i < 65_536 ? i % 1000 == 0 : i < 131_072 ? i % 3 == 0 : i > 190_000)
                .map(i -> base + i);
    }

    void narrow(long[] offsets) throws IOException {
        var bitmap = RoaringBitmap.bitmapOf(Arrays.stream(offsets).mapToInt(offset -> (int) offset).toArray());
        imports(bitmap::serialize, 32, offsets);
        bitmap.runOptimize();
        imports(bitmap::serialize, 32, offsets);

        var read = new RoaringBitmap();
        read.deserialize(export(32));
        expect(read.toArray(), bitmap.toArray());
    }

    void wide(long[] offsets) throws IOException {
        var tree = Roaring64Bitmap.bitmapOf(offsets);
        var map = Roaring64NavigableMap.bitmapOf(offsets);
        var signedMap = new Roaring64NavigableMap(true);
        signedMap.add(offsets);
        for (int pass = 0; pass < 2; pass++) {
            imports(tree::serializePortable, 64, offsets);
            imports(map::serializePortable, 64, offsets);
            imports(signedMap::serializePortable, 64, offsets);
            refuses(tree::serialize, "Roaring64Bitmap");
            refuses(map::serialize, "Roaring64NavigableMap");
            refuses(signedMap::serialize, "Roaring64NavigableMap");
            tree.runOptimize();
            map.runOptimize();
            signedMap.runOptimize();
        }

        var readTree = new Roaring64Bitmap();
        readTree.deserializePortable(export(64));
        expect(readTree.toArray(), offsets);
        var readMap = new Roaring64NavigableMap();
        readMap.deserializePortable(export(64));
        expect(readMap.toArray(), offsets);
    }

    void imports(Serializer serializer, int format, long[] offsets) throws IOException {
        expect(send("BITMAP.IMPORT", bytes(serializer), format), (long) offsets.length);
        var listed = (List<?>) send("BITMAP.RANGE", "-", "+");
        expect(listed.stream().mapToLong(Long.class::cast).toArray(), offsets);
    }

    void refuses(Serializer serializer, String layout) {
        for (int format : List.of(32, 64)) {
            expectFailure("ERR this looks like the default layout of Java's " + layout + "; write it with serializePortable",
                    () -> send("BITMAP.IMPORT", bytes(serializer), format));
        }
    }

    DataInput export(int format) {
        return new DataInputStream(new ByteArrayInputStream((byte[]) send("BITMAP.EXPORT", format)));
    }

    Object send(String command, Object... args) {
        return jedis.executeCommand(new CommandArguments(command::getBytes).key("bits").addObjects(args));
    }

    static byte[] bytes(Serializer serializer) throws IOException {
        var bytes = new ByteArrayOutputStream();
        serializer.write(new DataOutputStream(bytes));
        return bytes.toByteArray();
    }
}
