package io.coppice.core.function.hashing;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.Parameter.TIME;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.List;

/// Hashes of integers, and of any number of plain values.
public final class HashFunctions {
    private static final Parameter WORD =
            INTEGER.or(TIME).or(Parameter.of("enum", DataType::isEnum)).named("integer");
    private static final Parameter PLAIN =
            WORD.or(TEXT)
                    .or(Parameter.of("UUID", type -> type.kind() == Kind.UUID))
                    .named("integer or time or string or UUID");
    private static final Hasher64 XX_HASH = Hashing.xxh64();

    private enum Algorithm {
        CITY,
        SIP,
        XX;

        long of(byte[] bytes, int from, int length) {
            return switch (this) {
                case CITY -> CityHash.of(bytes, from, length);
                case SIP -> SipHash.of(bytes, from, length);
                case XX -> XX_HASH.hashBytesToLong(bytes, from, length);
            };
        }

        /// The hash of the 16 bytes of two words.
        long of(long first, long second, byte[] room) {
            Words.putLong(room, 0, first);
            Words.putLong(room, 8, second);
            return of(room, 0, 16);
        }
    }

    private HashFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("intHash64")
                        .is("A 64-bit hash of an integer, the same as ClickHouse's.")
                        .takes(WORD)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.returns(DataType.UINT64)
                                                .computes(Kernels.onLong(HashFunctions::hash64))
                                                .unbounded()),
                function("intHash32")
                        .is("A 32-bit hash of an integer, the same as ClickHouse's.")
                        .takes(WORD)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.returns(DataType.UINT32)
                                                .computes(Kernels.onLong(HashFunctions::hash32))
                                                .unbounded()),
                ofValues("cityHash64", Algorithm.CITY),
                ofValues("sipHash64", Algorithm.SIP),
                ofValues("xxHash64", Algorithm.XX));
    }

    private static ScalarFunction ofValues(String name, Algorithm algorithm) {
        return function(name)
                .is("A 64-bit hash of the arguments, the same as ClickHouse's.")
                .takes(PLAIN, PLAIN.named("more").repeated())
                .binds(FEW_VALUES, call -> bind(call, algorithm));
    }

    private static Expression bind(CallSite call, Algorithm algorithm) {
        List<DataType> types =
                call.arguments().stream().map(argument -> argument.type().bare()).toList();
        return call.returns(DataType.UINT64)
                .costs(10 * call.count())
                .computes((arguments, rows, scratch) -> {
                    byte[] room = new byte[16];
                    LongVector hashes =
                            hashes(algorithm, types.getFirst(), arguments[0], rows, scratch);
                    for (int i = 1; i < arguments.length; i++) {
                        long[] before = hashes.values();
                        long[] next =
                                hashes(algorithm, types.get(i), arguments[i], rows, scratch)
                                        .values();
                        hashes =
                                algorithm == Algorithm.SIP
                                        ? RowKernels.longs(
                                                rows,
                                                scratch,
                                                row -> algorithm.of(before[row], next[row], room))
                                        : RowKernels.longs(
                                                rows,
                                                scratch,
                                                row -> CityHash.pair(before[row], next[row]));
                    }
                    return hashes;
                })
                .unbounded();
    }

    private static LongVector hashes(
            Algorithm algorithm, DataType type, Vector values, int rows, Scratch scratch) {
        byte[] room = new byte[16];
        if (type.kind() == Kind.STRING || type.kind() == Kind.FIXED_STRING) {
            Texts texts = Texts.of(values, scratch);
            return RowKernels.longs(
                    rows,
                    scratch,
                    row -> algorithm.of(texts.bytes(), texts.start(row), texts.length(row)));
        }
        if (type.kind() == Kind.UUID) {
            WideVector wides = (WideVector) values.flat(scratch);
            return RowKernels.longs(
                    rows, scratch, row -> algorithm.of(wides.high()[row], wides.low()[row], room));
        }
        long[] words = values.longs(scratch);
        int width = width(type);
        // ClickHouse holds a DateTime64 as a decimal, whose bytes it hashes.
        if (algorithm == Algorithm.CITY && type.kind() != Kind.DATE_TIME64) {
            long mask = -1L >>> (64 - 8 * width);
            return RowKernels.longs(rows, scratch, row -> hash64(words[row] & mask));
        }
        return RowKernels.longs(
                rows,
                scratch,
                row -> {
                    Words.putLong(room, 0, words[row]);
                    return algorithm.of(room, 0, width);
                });
    }

    /// The bytes that ClickHouse stores for a value.
    private static int width(DataType type) {
        return switch (type.kind()) {
            case BOOL, ENUM8 -> 1;
            case DATE, ENUM16 -> 2;
            case DATE32, DATE_TIME -> 4;
            case DATE_TIME64 -> 8;
            default -> Math.ceilDiv(type.bits(), 8);
        };
    }

    /// MurmurHash3's finaliser, after a salt.
    private static long hash64(long value) {
        long hash = value ^ 0x4CF2_D2BA_AE6D_A887L;
        hash = (hash ^ hash >>> 33) * 0xFF51_AFD7_ED55_8CCDL;
        hash = (hash ^ hash >>> 33) * 0xC4CE_B9FE_1A85_EC53L;
        return hash ^ hash >>> 33;
    }

    /// Thomas Wang's mix from 64 bits to 32, with rotations, after a salt.
    private static long hash32(long value) {
        long hash = value ^ 0x75D9_543D_E018_BF45L;
        hash = ~hash + (hash << 18);
        hash = (hash ^ Long.rotateRight(hash, 31)) * 21;
        hash = (hash ^ Long.rotateRight(hash, 11)) * 65;
        return (hash ^ Long.rotateRight(hash, 22)) & 0xFFFF_FFFFL;
    }
}
