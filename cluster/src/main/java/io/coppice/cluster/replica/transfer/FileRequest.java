package io.coppice.cluster.replica.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.cluster.replica.log.Records;
import io.coppice.cluster.replica.log.SharedFile;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.hash.Digests;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// What one replica asks of another: a [record][Records] of these components, and then its
/// HMAC-SHA256 under the table's secret.
///
/// The answer to FETCH is the file, whose checksum the caller knows from the log. Any other is some
/// zeros that show that work goes on, a one, a byte for each file that tells whether the replica
/// has it, and an HMAC of the request's and those. So neither side takes a stranger's word.
///
/// @param nonce keeps an old answer from being replayed
public record FileRequest(
        String generation,
        String replica,
        String caller,
        String nonce,
        Kind kind,
        List<SharedFile> files) {
    public static final String SERVICE = "replica";

    /// An entry's files fit, since they fit into ZooKeeper.
    public static final int LARGEST = 2 << 20;

    static final int MAC_BYTES = 32;
    static final int WORKING = 0;
    static final int DONE = 1;

    public enum Kind {
        /// Send this file.
        FETCH,
        /// Fetch these files from the caller, and keep them for an entry that is to come.
        HOLD,
        /// Tell which of these files you have.
        LOOK_UP
    }

    private byte[] body() {
        return Records.write(sink -> {
            Stream.of(generation, replica, caller, nonce, kind.name()).forEach(sink::writeString);
            sink.writeList(files, file -> file.write(sink));
        });
    }

    byte[] signed(String secret) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] body = body();
        all.writeBytes(body);
        all.writeBytes(mac(secret, body));
        return all.toByteArray();
    }

    /// Reads a request that is signed with the secret of the replica that it is for.
    ///
    /// @param secrets by generation and replica's name; empty for one that is not here
    public static FileRequest verified(byte[] bytes, BinaryOperator<String> secrets) {
        byte[] body = Arrays.copyOf(bytes, Math.max(0, bytes.length - MAC_BYTES));
        String secret;
        try {
            secret =
                    Records.read(
                            body,
                            source -> secrets.apply(source.readString(), source.readString()));
        } catch (CoppiceException _) {
            secret = "";
        }
        if (secret.isEmpty()
                || !MessageDigest.isEqual(
                        mac(secret, body), Arrays.copyOfRange(bytes, body.length, bytes.length))) {
            throw new CoppiceException(
                    ErrorCode.AUTHENTICATION_FAILED,
                    "The request is not signed for any active replica on this server");
        }
        return Records.read(
                body,
                source ->
                        new FileRequest(
                                source.readString(),
                                source.readString(),
                                source.readString(),
                                source.readString(),
                                Kind.valueOf(source.readString()),
                                source.readList(() -> SharedFile.read(source))));
    }

    public static void showWork(OutputStream answer) throws IOException {
        answer.write(WORKING);
        answer.flush();
    }

    public void answer(Predicate<SharedFile> has, String secret, OutputStream answer)
            throws IOException {
        byte[] flags = new byte[files.size()];
        for (int i = 0; i < flags.length; i++) {
            flags[i] = (byte) (has.test(files.get(i)) ? 1 : 0);
        }
        answer.write(DONE);
        answer.write(flags);
        answer.write(mac(secret, mac(secret, body()), flags));
    }

    /// The files that an answer says the replica has.
    List<SharedFile> readAnswer(InputStream answer, String secret) throws IOException {
        int next = answer.read();
        while (next == WORKING) {
            next = answer.read();
        }
        byte[] flags = answer.readNBytes(files.size());
        if (next != DONE
                || !MessageDigest.isEqual(
                        mac(secret, mac(secret, body()), flags), answer.readNBytes(MAC_BYTES))) {
            throw new IOException("its answer is cut off, or not signed");
        }
        return IntStream.range(0, flags.length)
                .filter(i -> flags[i] == 1)
                .mapToObj(files::get)
                .toList();
    }

    private static byte[] mac(String secret, byte[]... pieces) {
        return Digests.hmac(secret.getBytes(UTF_8), pieces);
    }
}
