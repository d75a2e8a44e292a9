package io.coppice.core.function.hashing;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TIME;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.conversion.StoredBytes;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/// Hashes of integers, and of any number of values.
public final class HashFunctions {
    private static final Parameter WORD =
            INTEGER.or(TIME).or(Parameter.of("enum", DataType::isEnum)).named("integer");
    private static final Parameter HASHED = Parameter.of("value", FoldedHashes::takes);
    private static final Parameter KEY =
            Parameter.of(
                    "pair of UInt64",
                    type ->
                            type.kind() == Kind.TUPLE
                                    && type.elements()
                                            .equals(List.of(DataType.UINT64, DataType.UINT64)));

    private HashFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("intHash64")
                                        .is(
                                                "A 64-bit hash of an integer, the same as ClickHouse's.")
                                        .takes(WORD)
                                        .binds(
                                                FEW_VALUES,
                                                call ->
                                                        call.returns(DataType.UINT64)
                                                                .computes(
                                                                        Kernels.onLong(
                                                                                HashFunctions
                                                                                        ::hash64))
                                                                .unbounded()),
                                function("intHash32")
                                        .is(
                                                "A 32-bit hash of an integer, the same as ClickHouse's.")
                                        .takes(WORD)
                                        .binds(
                                                FEW_VALUES,
                                                call ->
                                                        call.returns(DataType.UINT32)
                                                                .computes(
                                                                        Kernels.onLong(
                                                                                HashFunctions
                                                                                        ::hash32))
                                                                .unbounded())));
        for (Algorithm algorithm : Algorithm.values()) {
            functions.add(
                    function(algorithm.function)
                            .is(
                                    "A "
                                            + algorithm.bits
                                            + "-bit hash of the arguments, the same as ClickHouse's.")
                            .takes(HASHED.repeated())
                            .binds(call -> bind(call, algorithm, 0)));
            if (algorithm.takesKey()) {
                functions.add(
                        function(algorithm.function + "Keyed")
                                .is("The same, under a key.")
                                .takes(KEY, HASHED, HASHED.repeated())
                                .binds(call -> bind(call, algorithm, 1)));
            }
        }
        return functions;
    }

    /// @param first the first argument that is hashed, which follows any key
    private static Expression bind(CallSite call, Algorithm algorithm, int first) {
        List<DataType> types = IntStream.range(0, call.count()).mapToObj(call::type).toList();
        return call.returns(
                        algorithm.bits == 128
                                ? StoredBytes.fixedString(16)
                                : DataType.integer(algorithm.bits, false))
                .costs(10 * Math.max(1, call.count()))
                .computes((arguments, rows, scratch) -> {
                    FoldedHashes hashes =
                            new FoldedHashes(
                                    algorithm,
                                    rows,
                                    first == 0 ? null : arguments[0].asTuple(scratch),
                                    scratch);
                    for (int i = first; i < arguments.length; i++) {
                        hashes.add(types.get(i), arguments[i].flat(scratch));
                    }
                    return hashes.result();
                })
                .unbounded();
    }

    /// MurmurHash3's finaliser, after a salt.
    static long hash64(long value) {
        long hash = value ^ 0x4CF2_D2BA_AE6D_A887L;
        hash = (hash ^ hash >>> 33) * 0xFF51_AFD7_ED55_8CCDL;
        hash = (hash ^ hash >>> 33) * 0xC4CE_B9FE_1A85_EC53L;
        return hash ^ hash >>> 33;
    }

    /// Thomas Wang's mix from 64 bits to 32, with rotations, after a salt.
    static long hash32(long value) {
        long hash = value ^ 0x75D9_543D_E018_BF45L;
        hash = ~hash + (hash << 18);
        hash = (hash ^ Long.rotateRight(hash, 31)) * 21;
        hash = (hash ^ Long.rotateRight(hash, 11)) * 65;
        return (hash ^ Long.rotateRight(hash, 22)) & 0xFFFF_FFFFL;
    }
}
