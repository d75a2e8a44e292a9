package io.coppice.core.function.conversion;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.Bitmaps;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.collection.Lists;
import io.coppice.core.function.declaration.ByRow;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/// The functions of bitmaps, which are the states of `groupBitmap`.
final class BitmapFunctions {
    private static final Parameter BITMAP = Parameter.of("bitmap", Bitmaps::isBitmap);
    private static final Parameter INTEGER = Parameter.of("integer", DataType::isInteger);
    private static final Parameter INTEGERS =
            Parameter.of(
                    "integers",
                    type ->
                            type.kind() == Kind.ARRAY
                                    && (type.element().isInteger()
                                            || type.element().kind() == Kind.NOTHING));

    /// Which members an operation keeps: those of the first alone, of both, and of the second
    /// alone.
    private record Operation(String name, boolean first, boolean both, boolean second) {}

    /// Appends what it keeps of one row's rising members, given the row's other arguments.
    private interface Part {
        void append(long[] members, int from, int to, long a, long b, VectorBuilder out);
    }

    private BitmapFunctions() {}

    static List<ScalarFunction> all() {
        List<ScalarFunction> all = new ArrayList<>();
        all.add(
                function("bitmapBuild")
                        .is("The bitmap of an array's integers.")
                        .takes(INTEGERS)
                        .binds(RuleName.NO_RULE, call -> built(call, call.argument(0))));
        all.add(
                function("_bitmapOf")
                        .is("The same.")
                        .takes(INTEGERS)
                        .binds(
                                RuleName.NO_RULE,
                                call -> {
                                    BoundAggregate states =
                                            AggregateRegistry.bindWritten(
                                                    "groupBitmapState",
                                                    "Array",
                                                    List.of(call.type(0)));
                                    return call.returns(states.type())
                                            .costs(200)
                                            .computes((arguments, rows, scratch) ->
                                                    states.ofEachRow(arguments[0], rows, scratch))
                                            .unbounded();
                                }));
        all.add(
                function("bitmapToArray")
                        .is("A bitmap's members, rising.")
                        .takes(BITMAP)
                        .binds(RuleName.NO_RULE, BitmapFunctions::toArray));
        all.add(
                ofMembers(
                        "bitmapCardinality",
                        "The number of members.",
                        (call, members) -> call.call("length", members)));
        all.add(
                ofMembers(
                        "bitmapMin",
                        "The least member, or the type's greatest value.",
                        (call, members) -> end(call, members, 1)));
        all.add(
                ofMembers(
                        "bitmapMax",
                        "The greatest member, or 0.",
                        (call, members) -> end(call, members, -1)));
        all.add(
                function("bitmapContains")
                        .is("Whether an integer is a member.")
                        .takes(BITMAP, INTEGER)
                        .binds(
                                RuleName.NO_RULE,
                                call -> call.call("has", members(call, 0), call.argument(1))));
        all.add(
                function("bitmapHasAny")
                        .is("Whether two bitmaps share a member.")
                        .takes(BITMAP, BITMAP)
                        .binds(
                                RuleName.NO_RULE,
                                call ->
                                        call.call(
                                                "notEmpty",
                                                call.call(
                                                        "_bitmapAnd",
                                                        members(call, 0),
                                                        members(call, 1)))));
        all.add(
                function("bitmapHasAll")
                        .is("Whether the first has all of the second's members.")
                        .takes(BITMAP, BITMAP)
                        .binds(
                                RuleName.NO_RULE,
                                call ->
                                        call.call(
                                                "empty",
                                                call.call(
                                                        "_bitmapAndnot",
                                                        members(call, 1),
                                                        members(call, 0)))));
        for (Operation operation :
                List.of(
                        new Operation("And", false, true, false),
                        new Operation("Or", true, true, true),
                        new Operation("Xor", true, false, true),
                        new Operation("Andnot", true, false, false))) {
            String name = "bitmap" + operation.name;
            Function<CallSite, Expression> members =
                    call -> call.call("_" + name, members(call, 0), members(call, 1));
            all.add(
                    function("_" + name)
                            .is("The same of two rising arrays.")
                            .takes(INTEGERS, INTEGERS)
                            .binds(RuleName.NO_RULE, call -> merged(call, operation)));
            all.add(
                    function(name)
                            .is(
                                    "The bitmap of `"
                                            + operation
                                                    .name
                                                    .toUpperCase(Locale.ROOT)
                                                    .replace("NOT", " NOT")
                                            + "`.")
                            .takes(BITMAP, BITMAP)
                            .binds(RuleName.NO_RULE, call -> built(call, members.apply(call))));
            all.add(
                    function(name + "Cardinality")
                            .is("The number of its members.")
                            .takes(BITMAP, BITMAP)
                            .binds(
                                    RuleName.NO_RULE,
                                    call -> call.call("length", members.apply(call))));
        }
        all.add(
                function("bitmapTransform")
                        .is(
                                "With each member in the first array replaced by that of the second, one after another.")
                        .takes(BITMAP, INTEGERS, INTEGERS)
                        .binds(NO_RULE, BitmapFunctions::transformed));
        all.add(
                function("_replaceMembers")
                        .is("The same of an array.")
                        .takes(INTEGERS, INTEGERS, INTEGERS)
                        .binds(
                                NO_RULE,
                                call ->
                                        call.byRow()
                                                .failing()
                                                .arrays(
                                                        call.type(0).element(),
                                                        BitmapFunctions::replaced)));
        part(
                all,
                "bitmapSubsetInRange",
                "The members from one integer up to, and without, another.",
                (members, from, to, least, end, out) ->
                        Arrays.stream(members, from, to)
                                .filter(member -> member >= least && member < end)
                                .forEach(out::appendLong));
        part(
                all,
                "bitmapSubsetLimit",
                "So many members, from an integer on.",
                (members, from, to, least, most, out) ->
                        Arrays.stream(members, from, to)
                                .filter(member -> member >= least)
                                .limit(Math.max(0, most))
                                .forEach(out::appendLong));
        part(
                all,
                "subBitmap",
                "So many members, after skipping some.",
                (members, from, to, skipped, most, out) ->
                        Arrays.stream(members, from, to)
                                .skip(Math.max(0, skipped))
                                .limit(Math.max(0, most))
                                .forEach(out::appendLong));
        return all;
    }

    private static Expression members(CallSite call, int argument) {
        return call.call("bitmapToArray", call.argument(argument));
    }

    private static Expression built(CallSite call, Expression members) {
        DataType element = members.type().element();
        return call.call(
                "_bitmapOf",
                element.kind() == Kind.NOTHING
                        ? call.cast(members, DataType.array(DataType.UINT8))
                        : members);
    }

    private static Expression transformed(CallSite call) {
        Expression members = members(call, 0);
        return built(
                call,
                call.call(
                        "_replaceMembers",
                        members,
                        call.cast(call.argument(1), members.type()),
                        call.cast(call.argument(2), members.type())));
    }

    private static ByRow.RowBuilder replaced(Inputs in) {
        int[] offsets = Lists.sharedOffsets(List.of(in.list(1), in.list(2)), in.rows());
        long[] members = in.list(0).elements().longs(in.scratch());
        long[] from = in.list(1).elements().longs(in.scratch());
        long[] to = in.list(2).elements().longs(in.scratch());
        return (row, out) -> {
            Set<Long> kept = new HashSet<>();
            for (int i = in.offset(0, row); i < in.offset(0, row + 1); i++) {
                kept.add(members[i]);
            }
            for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                if (kept.remove(from[i])) {
                    kept.add(to[i]);
                }
            }
            kept.forEach(out::appendLong);
        };
    }

    private static Expression toArray(CallSite call) {
        DataType type = call.type(0);
        return call.returns(DataType.array(Bitmaps.memberType(type)))
                .mayThrow(true)
                .costs(200)
                .computes((arguments, rows, scratch) ->
                        Bitmaps.toArrays(type, arguments[0], rows, scratch))
                .unbounded();
    }

    private static ScalarFunction ofMembers(
            String name, String summary, BiFunction<CallSite, Expression, Expression> body) {
        return function(name)
                .is(summary)
                .takes(BITMAP)
                .binds(RuleName.NO_RULE, call -> body.apply(call, members(call, 0)));
    }

    /// As in ClickHouse, a signed member counts by its bits.
    private static Expression end(CallSite call, Expression members, int index) {
        DataType unsigned =
                call.call("toUInt" + members.type().element().bits(), Literal.of(DataType.UINT8, 0))
                        .type();

        Literal none =
                Literal.of(
                        DataType.UINT64,
                        index < 0
                                ? 0
                                : members.type().element().bits() == Long.SIZE ? -1 : 0xFFFF_FFFFL);
        return call.call(
                "if",
                call.call("empty", members),
                none,
                call.call(
                        "toUInt64",
                        call.call(
                                index < 0 ? "arrayMax" : "arrayMin",
                                call.cast(members, DataType.array(unsigned)))));
    }

    private static Expression merged(CallSite call, Operation operation) {
        DataType type = call.type(0);
        if (!type.element().equals(call.type(1).element())) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "Bitmaps of "
                            + type.element()
                            + " and of "
                            + call.type(1).element()
                            + " cannot be combined");
        }
        return call.returns(type)
                .costs(100)
                .computes((arguments, rows, scratch) -> {
                    ListVector left = arguments[0].asList(scratch);
                    ListVector right = arguments[1].asList(scratch);
                    long[] a = left.elements().longs(scratch);
                    long[] b = right.elements().longs(scratch);
                    VectorBuilder out = new VectorBuilder(type, rows, scratch);
                    for (int row = 0, i = 0, j = 0; row < rows; row++) {
                        while (i < left.offsets()[row + 1] || j < right.offsets()[row + 1]) {
                            int order =
                                    i == left.offsets()[row + 1]
                                            ? 1
                                            : j == right.offsets()[row + 1]
                                                    ? -1
                                                    : RowOrder.compare(type.element(), a[i], b[j]);
                            if (order < 0
                                    ? operation.first
                                    : order > 0 ? operation.second : operation.both) {
                                out.child(0).appendLong(order <= 0 ? a[i] : b[j]);
                            }
                            i += order <= 0 ? 1 : 0;
                            j += order >= 0 ? 1 : 0;
                        }
                        out.endRow();
                    }
                    return out.build();
                })
                .unbounded();
    }

    private static void part(List<ScalarFunction> all, String name, String summary, Part part) {
        all.add(
                function(name)
                        .is(summary)
                        .takes(BITMAP, INTEGER, INTEGER)
                        .binds(
                                RuleName.NO_RULE,
                                call ->
                                        built(
                                                call,
                                                call.call(
                                                        "_" + name,
                                                        members(call, 0),
                                                        call.argument(1),
                                                        call.argument(2)))));
        all.add(
                function("_" + name)
                        .is("The same of a rising array.")
                        .takes(INTEGERS, INTEGER, INTEGER)
                        .binds(
                                RuleName.NO_RULE,
                                call -> {
                                    DataType type = call.type(0);
                                    return call.returns(type)
                                            .costs(100)
                                            .computes((arguments, rows, scratch) -> {
                                                ListVector lists = arguments[0].asList(scratch);
                                                long[] members = lists.elements().longs(scratch);
                                                long[] a = arguments[1].longs(scratch);
                                                long[] b = arguments[2].longs(scratch);
                                                VectorBuilder out =
                                                        new VectorBuilder(type, rows, scratch);
                                                for (int row = 0; row < rows; row++) {
                                                    part.append(
                                                            members,
                                                            lists.offsets()[row],
                                                            lists.offsets()[row + 1],
                                                            a[row],
                                                            b[row],
                                                            out.child(0));
                                                    out.endRow();
                                                }
                                                return out.build();
                                            })
                                            .unbounded();
                                }));
    }
}
