package io.coppice.postgres.function.range;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.type.DataType;
import io.coppice.postgres.function.number.Numerics;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.RangeBytes;
import io.coppice.postgres.type.RangeBytes.Cut;
import io.coppice.postgres.type.RangeType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/// The operators that ask how a range lies to another, or to a value.
///
/// Stored ranges order by their lower bound, so a zone's least range starts no later than any
/// other. Where even that starts after a value or a range ends, none can hold it.
final class RangeTests {
    private RangeTests() {}

    static List<Routine> of(RangeType type) {
        String own = type.spelling();
        String value = type.subtype().single().name();
        String holds = "Whether one holds all of the other.";
        List<Routine> routines = new ArrayList<>();
        Routine containsValue =
                routine("@>(" + own + ", " + value + ") bool")
                        .is(holds)
                        .binds(RANGE_TEST, call -> containsValue(call, type));
        routines.add(containsValue);
        routines.add(
                routine("<@(" + value + ", " + own + ") bool")
                        .is(holds)
                        .binds(
                                RANGE_TEST,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                containsValue.signature().key(),
                                                call.argument(1),
                                                call.argument(0))));
        for (boolean multiple : List.of(false, true)) {
            String pair =
                    "("
                            + own
                            + ", "
                            + new RangeType(type.subtype(), multiple).spelling()
                            + ") bool";
            String apart = "Whether one lies wholly before or after the other.";
            String within =
                    "Whether the first does not reach beyond the second, to the right or to the left.";
            routines.addAll(
                    List.of(
                            sharing("@>" + pair, holds, 1, Stretches::contains),
                            sharing("<@" + pair, holds, 0, (a, b) -> Stretches.contains(b, a)),
                            sharing(
                                    "&&" + pair,
                                    "Whether they share a value.",
                                    -1,
                                    Stretches::overlap),
                            ofEnds(
                                    "<<" + pair,
                                    apart,
                                    (a, b) -> a.getLast().compareTo(b.getFirst()) <= 0),
                            ofEnds(
                                    ">>" + pair,
                                    apart,
                                    (a, b) -> a.getFirst().compareTo(b.getLast()) >= 0),
                            ofEnds(
                                    "&<" + pair,
                                    within,
                                    (a, b) -> a.getLast().compareTo(b.getLast()) <= 0),
                            ofEnds(
                                    "&>" + pair,
                                    within,
                                    (a, b) -> a.getFirst().compareTo(b.getFirst()) >= 0),
                            ofEnds(
                                    "-|-" + pair,
                                    "Whether one ends where the other starts.",
                                    (a, b) ->
                                            a.getLast().compareTo(b.getFirst()) == 0
                                                    || b.getLast().compareTo(a.getFirst()) == 0)));
        }
        return routines;
    }

    private static CallSite.Result testing(CallSite call, BiPredicate<List<Cut>, List<Cut>> test) {
        return call.returns(DataType.BOOL)
                .costs(60)
                .computes(
                        Row.kernel(
                                call,
                                DataType.BOOL,
                                () ->
                                        (row, out) ->
                                                out.appendLong(
                                                        test.test(
                                                                        RangeRoutines.cuts(row, 0),
                                                                        RangeRoutines.cuts(row, 1))
                                                                ? 1
                                                                : 0)));
    }

    /// A test that is false where either is empty.
    private static Routine ofEnds(
            String signature, String summary, BiPredicate<List<Cut>, List<Cut>> test) {
        return routine(signature)
                .is(summary)
                .binds(
                        FEW_VALUES,
                        call ->
                                testing(
                                                call,
                                                (a, b) ->
                                                        !a.isEmpty()
                                                                && !b.isEmpty()
                                                                && test.test(a, b))
                                        .unbounded());
    }

    /// A test that is false for ranges that share no value, unless the one at `held` is empty.
    private static Routine sharing(
            String signature, String summary, int held, BiPredicate<List<Cut>, List<Cut>> test) {
        return routine(signature)
                .is(summary)
                .binds(
                        RANGE_TEST,
                        call -> {
                            int side = call.constant(0) != null ? 0 : 1;
                            List<Cut> constant = constant(call, side);
                            return constant == null || (constant.isEmpty() && held == side)
                                    ? testing(call, test).unbounded()
                                    : testing(call, test)
                                            .bounds(arguments ->
                                                    Truths.of(
                                                            !startFrom(
                                                                    arguments[1 - side],
                                                                    constant.isEmpty()
                                                                            ? Cut.LOWEST
                                                                            : constant.getLast()),
                                                            true));
                        });
    }

    private static @Nullable List<Cut> constant(CallSite call, int argument) {
        Literal constant = call.constant(argument);
        return constant == null
                ? null
                : ((RangeType) call.type(argument).base())
                        .cuts(constant.bytesValue(), 0, constant.bytesValue().length);
    }

    /// Whether no range is empty or starts before a cut.
    private static boolean startFrom(Bounds ranges, Cut cut) {
        return Arrays.compareUnsigned(Rules.text(ranges).min(), cut.place()) >= 0;
    }

    private static Expression containsValue(CallSite call, RangeType type) {
        if (type.isNumeric()) {
            call.arguments().set(1, Numerics.open(call.environment(), call.argument(1)));
            return Rowwise.bind(
                    call,
                    DataType.BOOL,
                    () ->
                            (row, out) ->
                                    out.appendLong(
                                            Stretches.contains(
                                                            RangeRoutines.cuts(row, 0),
                                                            List.of(
                                                                    Cut.at(
                                                                            row.vector(1),
                                                                            row.index(1),
                                                                            false),
                                                                    Cut.at(
                                                                            row.vector(1),
                                                                            row.index(1),
                                                                            true)))
                                                    ? 1
                                                    : 0));
        }
        List<Cut> constant = constant(call, 0);
        return call.returns(DataType.BOOL)
                .costs(5)
                .computes((arguments, rows, scratch) -> {
                    Texts ranges = Texts.of(arguments[0], scratch);
                    long[] values = arguments[1].longs(scratch);
                    return RowKernels.truths(
                            rows,
                            scratch,
                            row ->
                                    RangeBytes.holds(
                                            ranges.bytes(),
                                            ranges.start(row),
                                            ranges.end(row),
                                            values[row]));
                })
                .bounds(arguments -> {
                    Range.Longs values = Rules.longs(arguments[1]);
                    List<Cut> all =
                            List.of(Cut.at(values.min(), false), Cut.at(values.max(), true));
                    return constant != null
                            ? Truths.of(
                                    Stretches.overlap(constant, all),
                                    !Stretches.contains(constant, all))
                            : Truths.of(!startFrom(arguments[0], all.getLast()), true);
                });
    }
}
