package io.coppice.core.function.system;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.CONDITION;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/// Hashes, random values, and facts about the statement.
public final class SystemFunctions {
    private SystemFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                random(
                        function("rand", "rand32").is("A random UInt32."),
                        DataType.UINT32,
                        (_, rows, scratch) ->
                                RowKernels.longs(
                                        rows,
                                        scratch,
                                        _ -> ThreadLocalRandom.current().nextLong() >>> 32)),
                random(
                        function("rand64").is("A random UInt64."),
                        DataType.UINT64,
                        (_, rows, scratch) ->
                                RowKernels.longs(
                                        rows,
                                        scratch,
                                        _ -> ThreadLocalRandom.current().nextLong())),
                random(
                        function("randCanonical").is("A random Float64 from 0 up to 1."),
                        DataType.FLOAT64,
                        (_, rows, scratch) ->
                                RowKernels.doubles(
                                        rows,
                                        scratch,
                                        _ -> ThreadLocalRandom.current().nextDouble())),
                random(
                        function("generateUUIDv4", "gen_random_uuid").is("A random UUID."),
                        DataType.UUID,
                        SystemFunctions::uuids),
                function("materialize")
                        .is("The value, hidden from constant folding and from skipping.")
                        .takes(ANY)
                        .seeingNulls()
                        .binds(
                                NO_RULE,
                                call ->
                                        call.returns(call.argument(0).type())
                                                .computes((arguments, _, scratch) ->
                                                        arguments[0].flat(scratch))
                                                .unbounded()),
                function("ignore")
                        .is("Computes its arguments, and gives 0.")
                        .takes(ANY.repeated())
                        .seeingNulls()
                        .binds(
                                NO_RULE,
                                call ->
                                        call.returns(DataType.UINT8)
                                                .computes((_, rows, _) ->
                                                        new ConstantVector(LongVector.of(0), rows))
                                                .unbounded()),
                function("throwIf")
                        .is("Fails if the condition holds for some row, and else gives 0.")
                        .takes(CONDITION, TEXT.named("message").constant().optional())
                        .seeingNulls()
                        .binds(NO_RULE, SystemFunctions::throwIf),
                function("version")
                        .is("The version of ClickHouse that Coppice follows.")
                        .binds(FOLDED, _ -> Literal.of(Release.CLICKHOUSE_VERSION)),
                function("revision")
                        .is("The revision of that version.")
                        .binds(
                                FOLDED,
                                _ -> Literal.of(DataType.UINT32, Release.CLICKHOUSE_REVISION)),
                function("coppiceVersion")
                        .is("Coppice's own version.")
                        .binds(FOLDED, _ -> Literal.of(Release.VERSION)),
                function("displayName")
                        .is("The name under which clients show the server.")
                        .binds(FOLDED, _ -> Literal.of("coppice")),
                function("currentDatabase", "current_database", "database", "current_schema")
                        .is("The session's database.")
                        .binds(FOLDED, call -> Literal.of(call.environment().database())));
    }

    private static ScalarFunction random(ScalarFunction.Draft draft, DataType type, Kernel kernel) {
        return draft.takes(ANY.named("ignored").optional())
                .seeingNulls()
                .binds(NO_RULE, call -> call.returns(type).computes(kernel).costs(2).unbounded());
    }

    private static Vector uuids(Vector[] arguments, int rows, Scratch scratch) {
        byte[] random = Entropy.bytes(16 * rows);
        long[] high =
                RowKernels.longs(
                                rows,
                                scratch,
                                row -> (Words.getLong(random, 16 * row) & ~0xF000L) | 0x4000L)
                        .values();
        return new WideVector(
                high,
                RowKernels.longs(
                                rows,
                                scratch,
                                row -> Words.getLong(random, 16 * row + 8) >>> 2 | Long.MIN_VALUE)
                        .values(),
                rows);
    }

    /// Holds the generator, so that only a statement that wants UUIDs pays for seeding it.
    private static final class Entropy {
        private static final SecureRandom SOURCE = new SecureRandom();
        private static final int KEY_BYTES = 16;
        private static final int MOST_DRAWN = 4096;
        private static final int PIECE = 512;

        /// At least so many bytes that cannot be foreseen. Many are the AES key stream of a drawn
        /// key, which is far faster to make.
        static byte[] bytes(int count) {
            byte[] drawn = new byte[count <= MOST_DRAWN ? count : 2 * KEY_BYTES];
            SOURCE.nextBytes(drawn);
            if (count <= MOST_DRAWN) {
                return drawn;
            }
            try {
                Cipher stream = Cipher.getInstance("AES/CTR/NoPadding");
                stream.init(
                        Cipher.ENCRYPT_MODE,
                        new SecretKeySpec(drawn, 0, KEY_BYTES, "AES"),
                        new IvParameterSpec(drawn, KEY_BYTES, KEY_BYTES));
                byte[] zeros = new byte[PIECE];
                byte[] bytes = new byte[count + PIECE];
                // The JVM uses the processor's AES only once it has seen many calls.
                for (int at = 0; at < count; at += PIECE) {
                    stream.update(zeros, 0, PIECE, bytes, at);
                }
                return bytes;
            } catch (GeneralSecurityException missing) {
                throw new IllegalStateException("this Java has no AES", missing);
            }
        }
    }

    private static Expression throwIf(CallSite call) {
        String message = call.count() > 1 ? call.constantText(1) : "The condition of throwIf holds";
        return call.returns(DataType.UINT8)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    if (Bits.count(Vectors.trueRows(arguments[0], scratch), rows) > 0) {
                        throw new CoppiceException(
                                ErrorCode.FUNCTION_THROW_IF_VALUE_IS_NON_ZERO, message);
                    }
                    return new ConstantVector(LongVector.of(0), rows);
                })
                .unbounded();
    }
}
