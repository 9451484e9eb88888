package clients;

import java.util.Objects;
import java.util.concurrent.Callable;

/** Usage: clients.Main client host port. Needs an empty server. */
final class Main {
    static void main(String[] args) {
        String client = args[0], host = args[1];
        int port = Integer.parseInt(args[2]);
        try {
            switch (client) {
                case "Jedis" -> WithJedis.run(host, port);
                case "Lettuce" -> WithLettuce.run(host, port);
                case "Spring" -> WithSpring.run(host, port);
                case "Redisson" -> WithRedisson.run(host, port);
                case "RoaringBitmap" -> WithRoaring.run(host, port);
                default -> throw new IllegalArgumentException(client);
            }
        } catch (Throwable failure) {
            failure.printStackTrace();
            System.exit(1); // A client's threads would keep the process alive.
        }
        IO.println("passed with " + client);
        System.exit(0);
    }

    static void expect(Object got, Object want) {
        if (!Objects.deepEquals(got, want)) {
            throw new AssertionError("got %.300s, want %.300s".formatted(got, want));
        }
    }

    /** Checks that a call throws, with these words in the exception or one of its causes. */
    static void expectFailure(String words, Callable<?> call) {
        Object result;
        try {
            result = call.call();
        } catch (Exception failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause.toString().contains(words)) {
                    return;
                }
            }
            throw new AssertionError("want a failure with: " + words, failure);
        }
        throw new AssertionError("got %s, want a failure with: %s".formatted(result, words));
    }
}
