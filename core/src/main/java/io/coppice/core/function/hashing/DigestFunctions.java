package io.coppice.core.function.hashing;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import com.google.common.hash.Hashing;
import io.coppice.core.function.conversion.StoredBytes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.type.DataType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import org.apache.commons.codec.digest.Blake3;
import org.apache.commons.codec.digest.DigestUtils;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.digests.KeccakDigest;
import org.bouncycastle.crypto.digests.MD4Digest;
import org.bouncycastle.crypto.digests.RIPEMD160Digest;

/// Cryptographic digests, checksums, and the hashes by which other systems place rows.
public final class DigestFunctions {
    private static final long CRC64_POLYNOMIAL = 0xC96C_5795_D787_0F42L;
    private static final long CRC32_POLYNOMIAL = 0xEDB8_8320L;

    private DigestFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                digest("MD5", "MD5", 16),
                rarer("MD4", 16, () -> new MD4Digest()),
                rarer("RIPEMD160", 20, () -> new RIPEMD160Digest()),
                rarer("keccak256", 32, () -> new KeccakDigest(256)),
                digest("SHA1", "SHA-1", 20),
                digest("SHA224", "SHA-224", 28),
                digest("SHA256", "SHA-256", 32),
                digest("SHA384", "SHA-384", 48),
                digest("SHA512", "SHA-512", 64),
                digest("SHA512_256", "SHA-512/256", 32),
                function("BLAKE3")
                        .is("The BLAKE3 digest.")
                        .takes(TEXT)
                        .binds(call ->
                                call.byRow()
                                        .text(
                                                StoredBytes.fixedString(32),
                                                in ->
                                                        (row, out) ->
                                                                out.append(
                                                                        Blake3.hash(
                                                                                in.text(0)
                                                                                        .get(
                                                                                                row))))),
                function("CRC32")
                        .is("zlib's checksum.")
                        .takes(TEXT)
                        .binds(call ->
                                call.byRow()
                                        .integers(
                                                DataType.UINT32,
                                                in -> {
                                                    CRC32 sum = new CRC32();
                                                    return row -> {
                                                        sum.reset();
                                                        sum.update(
                                                                in.bytes(0),
                                                                in.start(0, row),
                                                                in.text(0).length(row));
                                                        return sum.getValue();
                                                    };
                                                })),
                checksum("CRC32IEEE", DataType.UINT32, CRC32_POLYNOMIAL),
                checksum("CRC64", DataType.UINT64, CRC64_POLYNOMIAL),
                function("javaHash")
                        .is("Java's `hashCode` of a signed integer, or of a string's bytes.")
                        .takes(TEXT.or(Parameter.of("signed integer", DataType::isSignedInteger)))
                        .binds(call -> {
                            int bits = call.type(0).bits();
                            return call.byRow()
                                    .integers(
                                            DataType.INT32,
                                            in ->
                                                    row ->
                                                            bits == 0
                                                                    ? javaHash(in, row)
                                                                    : bits == 64
                                                                            ? Long.hashCode(
                                                                                    in.integer(
                                                                                            0, row))
                                                                            : in.integer(0, row));
                        }),
                function("javaHashUTF16LE")
                        .is("Java's `hashCode` of a string in UTF-16LE.")
                        .takes(TEXT)
                        .binds(call ->
                                call.byRow()
                                        .failing()
                                        .integers(
                                                DataType.INT32,
                                                in ->
                                                        row -> {
                                                            if (in.text(0).length(row) % 2 != 0) {
                                                                throw call.badArgument(
                                                                        "UTF-16 has an even number of bytes");
                                                            }
                                                            String text =
                                                                    ByteBuffer.wrap(
                                                                                    in.text(0)
                                                                                            .get(
                                                                                                    row))
                                                                            .order(
                                                                                    ByteOrder
                                                                                            .LITTLE_ENDIAN)
                                                                            .asCharBuffer()
                                                                            .toString();
                                                            return (text.startsWith("\uFEFF")
                                                                            ? text.substring(1)
                                                                            : text)
                                                                    .hashCode();
                                                        })),
                function("hiveHash")
                        .is("`javaHash` of a string, without its sign bit.")
                        .takes(TEXT)
                        .binds(call ->
                                call.byRow()
                                        .integers(
                                                DataType.INT32,
                                                in ->
                                                        row ->
                                                                javaHash(in, row)
                                                                        & Integer.MAX_VALUE)),
                function("jumpConsistentHash")
                        .is("The bucket of a key, by Lamping and Veach's method.")
                        .takes(INTEGER.named("key"), INTEGER.named("buckets").constant())
                        .binds(call -> {
                            long buckets = call.constantLong(1, 0);
                            if (buckets < 1 || buckets > Integer.MAX_VALUE) {
                                throw call.badArgument(
                                        "the buckets must be 1 to " + Integer.MAX_VALUE);
                            }
                            return call.returns(DataType.INT32)
                                    .costs(20)
                                    .computes(
                                            Kernels.onLong(key ->
                                                    Hashing.consistentHash(key, (int) buckets)))
                                    .bounds(_ -> StepChain.between(0, buckets - 1));
                        }));
    }

    private static int javaHash(Inputs in, int row) {
        int hash = 0;
        for (int at = in.start(0, row); at < in.end(0, row); at++) {
            hash = 31 * hash + in.bytes(0)[at];
        }
        return hash;
    }

    private static ScalarFunction digest(String name, String algorithm, int length) {
        return function(name)
                .is("The " + algorithm + " digest.")
                .takes(TEXT)
                .binds(call ->
                        call.byRow()
                                .text(
                                        StoredBytes.fixedString(length),
                                        in -> {
                                            MessageDigest digest = DigestUtils.getDigest(algorithm);
                                            return (row, out) -> {
                                                digest.update(
                                                        in.bytes(0),
                                                        in.start(0, row),
                                                        in.text(0).length(row));
                                                out.append(digest.digest());
                                            };
                                        }));
    }

    /// Unlike the usual checksums, these start from zero and are not inverted at the end.
    private static ScalarFunction checksum(String name, DataType type, long polynomial) {
        return function(name)
                .is("ClickHouse's checksum of that name.")
                .takes(TEXT)
                .binds(call -> {
                    long[] table = new long[256];
                    for (int i = 0; i < table.length; i++) {
                        table[i] = i;
                        for (int bit = 0; bit < 8; bit++) {
                            table[i] = table[i] >>> 1 ^ (-(table[i] & 1) & polynomial);
                        }
                    }
                    return call.byRow()
                            .integers(
                                    type,
                                    in ->
                                            row -> {
                                                long sum = 0;
                                                for (int at = in.start(0, row);
                                                        at < in.end(0, row);
                                                        at++) {
                                                    sum =
                                                            table[
                                                                            (int)
                                                                                            (sum
                                                                                                    ^ in.bytes(
                                                                                                                    0)[
                                                                                                            at])
                                                                                    & 0xFF]
                                                                    ^ sum >>> 8;
                                                }
                                                return sum;
                                            });
                });
    }

    /// A digest that Java does not bring. Its library is loaded with the first row.
    private static ScalarFunction rarer(String name, int length, Supplier<Object> digests) {
        return function(name)
                .is("The " + name + " digest.")
                .takes(TEXT)
                .binds(call ->
                        call.byRow()
                                .text(
                                        StoredBytes.fixedString(length),
                                        in -> {
                                            Digest digest = (Digest) digests.get();
                                            byte[] result = new byte[length];
                                            return (row, out) -> {
                                                digest.update(
                                                        in.bytes(0),
                                                        in.start(0, row),
                                                        in.text(0).length(row));
                                                digest.doFinal(result, 0);
                                                out.append(result);
                                            };
                                        }));
    }
}
