package io.coppice.postgres.function.range;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.postgres.function.number.Numerics;
import io.coppice.postgres.routine.AggregateSite;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.RangeBytes;
import io.coppice.postgres.type.RangeBytes.Cut;
import io.coppice.postgres.type.RangeType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/// The functions, operators and aggregates of each type of range and of multirange.
public final class RangeRoutines {
    private final List<Routine> routines = new ArrayList<>();

    private RangeRoutines() {}

    public static List<Routine> all() {
        RangeRoutines table = new RangeRoutines();
        table.routines.add(
                routine("_range_key(any) bytea")
                        .is("A range of numerics without their scales.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.returns(DataType.STRING)
                                                .costs(20)
                                                .computes(
                                                        Row.kernel(
                                                                call,
                                                                DataType.STRING,
                                                                () ->
                                                                        (row, out) ->
                                                                                out.appendBytes(
                                                                                        row.bytes(
                                                                                                0),
                                                                                        row.start(
                                                                                                0),
                                                                                        RangeBytes
                                                                                                        .endOfCuts(
                                                                                                                true,
                                                                                                                row
                                                                                                                        .bytes(
                                                                                                                                0),
                                                                                                                row
                                                                                                                        .start(
                                                                                                                                0),
                                                                                                                row
                                                                                                                        .end(
                                                                                                                                0))
                                                                                                - row
                                                                                                        .start(
                                                                                                                0))))
                                                .unbounded()));
        table.routines.add(
                routine("_ranges_joined(any, bool) any")
                        .is("The union or the intersection of an array of ranges.")
                        .binds(FEW_VALUES, RangeRoutines::joined));
        for (RangeType type : RangeType.all()) {
            table.parts(type);
            table.sets(type);
            table.routines.addAll(RangeTests.of(type));
            if (type.multiple()) {
                table.multiranges(type, new RangeType(type.subtype(), false));
            } else {
                table.ranges(type);
            }
        }
        return table.routines;
    }

    static List<Cut> cuts(Row row, int argument) {
        return ((RangeType) row.type(argument).base())
                .cuts(row.bytes(argument), row.start(argument), row.end(argument));
    }

    private void test(String name, RangeType type, String summary, Predicate<List<Cut>> test) {
        routines.add(
                Rowwise.rowwise(
                        name + "(" + type.spelling() + ") bool",
                        summary,
                        (row, out) -> out.appendLong(test.test(cuts(row, 0)) ? 1 : 0)));
    }

    private void parts(RangeType type) {
        test("isempty", type, "Whether it has no values.", List::isEmpty);
        for (String side : List.of("lower", "upper")) {
            boolean upper = side.equals("upper");
            Function<List<Cut>, Cut> end = upper ? List::getLast : List::getFirst;
            test(
                    side + "_inc",
                    type,
                    "Whether the bound is included.",
                    cuts ->
                            !cuts.isEmpty()
                                    && end.apply(cuts).hasValue()
                                    && end.apply(cuts).isAbove() == upper);
            test(
                    side + "_inf",
                    type,
                    "Whether it has no such bound.",
                    cuts -> !cuts.isEmpty() && !end.apply(cuts).hasValue());
            routines.add(
                    Rowwise.rowwiseOrNull(
                            side + "(" + type.spelling() + ") " + type.subtype().single().name(),
                            "The bound, or NULL if it has none.",
                            (row, out) -> {
                                List<Cut> cuts = cuts(row, 0);
                                if (cuts.isEmpty() || !end.apply(cuts).hasValue()) {
                                    out.appendNull();
                                } else {
                                    end.apply(cuts).appendValue(out);
                                }
                            }));
        }
    }

    private void operation(
            String name, RangeType type, String summary, BinaryOperator<List<Cut>> operation) {
        String own = type.spelling();
        routines.add(
                Rowwise.rowwise(
                        name + "(" + own + ", " + own + ") " + own,
                        summary,
                        (row, out) -> {
                            List<Cut> result = operation.apply(cuts(row, 0), cuts(row, 1));
                            if (result.size() > 2 && !type.multiple()) {
                                throw Rowwise.invalid(
                                        "The result would not be one contiguous range. Use multiranges");
                            }
                            RangeBytes.append(result, out);
                        }));
    }

    private void sets(RangeType type) {
        operation("+", type, "The union.", Stretches::union);
        operation("*", type, "The intersection.", Stretches::intersection);
        operation("-", type, "The difference.", Stretches::difference);
        String own = type.spelling();
        routines.add(
                routine("range_agg(" + own + ") " + new RangeType(type.subtype(), true).spelling())
                        .is("The union of all values.")
                        .gathers(call -> gathered(call, true)));
        routines.add(
                routine("range_intersect_agg(" + own + ") " + own)
                        .is("The intersection of all values.")
                        .gathers(call -> gathered(call, false)));
    }

    private static Expression gathered(AggregateSite call, boolean unites) {
        return Routine.call(
                call.environment(),
                "_ranges_joined(any,bool)",
                call.of("groupArray", call.argument(0)),
                Literal.of(unites));
    }

    private static Expression joined(CallSite call) {
        RangeType type = (RangeType) call.type(0).element().base();
        boolean unites = call.constantLong(1, 0) != 0;
        return Rowwise.bind(
                call,
                DataType.of(new RangeType(type.subtype(), unites || type.multiple()))
                        .withNullable(true),
                () ->
                        (row, out) -> {
                            BytesVector values = (BytesVector) row.elements(0);
                            List<List<Cut>> all =
                                    IntStream.range(row.start(0), row.end(0))
                                            .filter(i -> !values.isNull(i))
                                            .mapToObj(i ->
                                                    type.cuts(
                                                            values.bytes(),
                                                            values.offsets()[i],
                                                            values.offsets()[i + 1]))
                                            .toList();
                            if (all.isEmpty()) {
                                out.appendNull();
                            } else {
                                RangeBytes.append(
                                        unites
                                                ? RangeBytes.union(
                                                        all.stream().flatMap(List::stream).toList())
                                                : all.stream()
                                                        .reduce(Stretches::intersection)
                                                        .orElseThrow(),
                                        out);
                            }
                        });
    }

    private void ranges(RangeType type) {
        operation(
                "range_merge",
                type,
                "The least range that holds all their values.",
                (a, b) -> Stretches.hull(Stretches.union(a, b)));
        String bound = type.subtype().single().name();
        routines.add(
                routine(
                                type.spelling()
                                        + "("
                                        + bound
                                        + ", "
                                        + bound
                                        + ", text = '[)') "
                                        + type.spelling())
                        .is("The range between two bounds. NULL stands for none.")
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    for (int i = 0; i < 2 && type.isNumeric(); i++) {
                                        call.arguments()
                                                .set(
                                                        i,
                                                        Numerics.open(
                                                                call.environment(),
                                                                call.argument(i)));
                                    }
                                    return Rowwise.bind(
                                            call,
                                            DataType.of(type),
                                            () ->
                                                    (row, out) -> {
                                                        String sides =
                                                                row.isNull(2) ? "" : row.text(2);
                                                        if (sides.length() != 2
                                                                || "[(".indexOf(sides.charAt(0)) < 0
                                                                || "])".indexOf(sides.charAt(1))
                                                                        < 0) {
                                                            throw new CoppiceException(
                                                                    ErrorCode.SYNTAX_ERROR,
                                                                    "The bounds of a range are '[]', '[)', '(]' or '()'");
                                                        }
                                                        RangeBytes.append(
                                                                type.between(
                                                                        row.isNull(0)
                                                                                ? Cut.LOWEST
                                                                                : Cut.at(
                                                                                        row.vector(
                                                                                                0),
                                                                                        row.index(
                                                                                                0),
                                                                                        sides
                                                                                                        .charAt(
                                                                                                                0)
                                                                                                == '('),
                                                                        row.isNull(1)
                                                                                ? Cut.HIGHEST
                                                                                : Cut.at(
                                                                                        row.vector(
                                                                                                1),
                                                                                        row.index(
                                                                                                1),
                                                                                        sides
                                                                                                        .charAt(
                                                                                                                1)
                                                                                                == ']')),
                                                                out);
                                                    });
                                }));
    }

    private void multiranges(RangeType type, RangeType single) {
        String own = type.spelling();
        String range = single.spelling();
        String summary = "The multirange of some ranges.";
        ScalarFunction.Binder same =
                call -> Relabelling.as(call.environment(), call.argument(0), DataType.of(type));
        routines.add(Routine.cast(range, own, CastContext.EXPLICIT).binds(MONOTONIC, same));
        routines.add(
                routine("multirange(" + range + ") " + own).is(summary).binds(MONOTONIC, same));
        routines.add(routine(own + "(" + range + ") " + own).is(summary).binds(MONOTONIC, same));
        routines.add(
                routine(own + "() " + own)
                        .is(summary)
                        .binds(
                                FOLDED,
                                _ -> new Literal(DataType.of(type), BytesVector.of(new byte[0]))));
        routines.add(
                Rowwise.declared(
                        routine(own + "(" + range + ", variadic " + range + ") " + own)
                                .is(summary)
                                .seeingNulls(),
                        false,
                        () ->
                                (row, out) -> {
                                    if (IntStream.range(0, row.count()).anyMatch(row::isNull)) {
                                        throw Rowwise.invalid(
                                                "A multirange cannot have NULL among its ranges");
                                    }
                                    RangeBytes.append(
                                            RangeBytes.union(
                                                    IntStream.range(0, row.count())
                                                            .mapToObj(i -> cuts(row, i))
                                                            .flatMap(List::stream)
                                                            .toList()),
                                            out);
                                }));
        routines.add(
                Rowwise.rowwise(
                        "range_merge(" + own + ") " + range,
                        "The least range that holds all their values.",
                        (row, out) -> RangeBytes.append(Stretches.hull(cuts(row, 0)), out)));
        routines.add(
                Rowwise.rowwise(
                        "unnest(" + own + ") setof " + range,
                        "Its ranges.",
                        (row, out) -> {
                            List<Cut> cuts = cuts(row, 0);
                            for (int i = 0; i < cuts.size(); i += 2) {
                                RangeBytes.append(cuts.subList(i, i + 2), out.child(0));
                            }
                            out.endRow();
                        }));
    }
}
