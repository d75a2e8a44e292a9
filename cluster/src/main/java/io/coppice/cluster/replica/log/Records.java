package io.coppice.cluster.replica.log;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.function.Function;

/// What replicas store in ZooKeeper and send to each other. Each record starts with its format
/// version (u8), and goes on as a [ByteSink] writes.
public final class Records {
    private static final int VERSION = 1;
    private static final SecureRandom RANDOM = new SecureRandom();

    private Records() {}

    public static byte[] write(Consumer<ByteSink> fields) {
        ByteSink sink = new ByteSink();
        sink.writeByte(VERSION);
        fields.accept(sink);
        return sink.toArray();
    }

    public static <T> T read(byte[] bytes, Function<ByteSource, T> fields) {
        try {
            ByteSource source = new ByteSource(bytes, 0, bytes.length);
            int version = source.readByte();
            if (version != VERSION) {
                throw new CoppiceException(
                        ErrorCode.UNKNOWN_FORMAT_VERSION,
                        "Another replica has written a record of format version "
                                + version
                                + ", and this release reads "
                                + VERSION
                                + ". Upgrade this server");
            }
            return fields.apply(source);
        } catch (IndexOutOfBoundsException
                | IllegalArgumentException
                | ArithmeticException failure) {
            throw new CoppiceException(
                    ErrorCode.CORRUPTED_DATA,
                    "A record of another replica cannot be decoded",
                    failure);
        }
    }

    public static byte[] ofCount(long count) {
        return write(sink -> sink.writeCount(count));
    }

    public static long count(byte[] bytes) {
        return read(bytes, ByteSource::readCount);
    }

    /// So many random bytes, as hexadecimal digits.
    public static String random(int bytes) {
        byte[] random = new byte[bytes];
        RANDOM.nextBytes(random);
        return HexFormat.of().formatHex(random);
    }
}
