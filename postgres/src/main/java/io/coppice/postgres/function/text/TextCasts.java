package io.coppice.postgres.function.text;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.type.DataType;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.Collation;
import io.coppice.postgres.type.LabelType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextReader;
import io.coppice.postgres.type.TextType;
import java.util.ArrayList;
import java.util.List;

/// The casts among string types, and the keys by which strings and enums are compared.
final class TextCasts {
    private static final List<String> TYPES =
            List.of("text", "varchar", "bpchar", "name", "citext", "char");

    private TextCasts() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String from : TYPES) {
            for (String to : TYPES) {
                routines.add(
                        Routine.cast(from, to, context(from, to))
                                .binds(PIECEWISE, TextCasts::convert));
            }
            routines.add(
                    Routine.cast("bool", from, CastContext.ASSIGNMENT)
                            .binds(
                                    FEW_VALUES,
                                    call ->
                                            Routine.call(
                                                    call.environment(),
                                                    "::(text," + from + ")",
                                                    spelled(call, from),
                                                    call.argument(1),
                                                    call.argument(2))));
        }
        routines.add(
                routine("_text_equality(any) text")
                        .is("What a string's equality goes by.")
                        .binds(PIECEWISE, TextCasts::comparedText));
        routines.add(
                routine("_text_order(any) bytea")
                        .is("What a string's order goes by.")
                        .binds(PIECEWISE, TextCasts::orderKey));
        routines.add(
                routine("_enum_order(any) int4")
                        .is("The place of an enum's label.")
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    LabelType.Places places =
                                            ((LabelType) call.type(0).base()).places();
                                    return call.returns(DataType.INT32)
                                            .costs(10)
                                            .computes((arguments, rows, scratch) -> {
                                                Texts labels = Texts.of(arguments[0], scratch);
                                                return RowKernels.longs(
                                                        rows,
                                                        scratch,
                                                        row ->
                                                                places.of(
                                                                        labels.bytes(),
                                                                        labels.start(row),
                                                                        labels.end(row)));
                                            })
                                            .unbounded();
                                }));
        return routines;
    }

    private static CastContext context(String from, String to) {
        boolean implicit =
                from.equals(to)
                        || to.equals("text")
                        || (from.equals("citext")
                                ? to.equals("varchar")
                                : from.matches("text|varchar|bpchar")
                                        && to.matches("varchar|bpchar|name"));
        return implicit ? CastContext.IMPLICIT : CastContext.ASSIGNMENT;
    }

    /// A `char(n)` loses its padding in any other type.
    private static Expression convert(CallSite call) {
        TextType source = TextType.of(call.type(0));
        TextType target =
                TextType.of(Routine.target(call))
                        .collated(
                                Routine.target(call).base() instanceof TextType own
                                                && own.postgres() == Base.CHAR
                                        ? Collation.DEFAULT
                                        : source.collation(),
                                source.explicit());
        if (source.postgres() == Base.BPCHAR && target.postgres() != Base.BPCHAR) {
            return Routine.call(
                    call.environment(),
                    "::(text," + target.postgres().single().name() + ")",
                    Relabelling.as(
                            call.environment(),
                            unpadded(call),
                            new TextType(Base.TEXT, 0, source.collation(), source.explicit())
                                    .type()),
                    call.argument(1),
                    call.argument(2));
        }
        if (!target.restricts()
                || (source.postgres() == target.postgres() && source.length() == target.length())) {
            return Relabelling.as(call.environment(), call.argument(0), target.type());
        }
        boolean cuts = Routine.isExplicit(call);
        return call.returns(target.type())
                .mayThrow(!cuts)
                .costs(10)
                .computes(
                        Row.kernel(
                                call,
                                target.type(),
                                () -> {
                                    TextReader fitting = target.fitting(cuts);
                                    return (row, out) ->
                                            fitting.read(
                                                    row.bytes(0), row.start(0), row.end(0), out);
                                }))
                .unbounded();
    }

    private static Expression plain(CallSite call, Expression text) {
        return Relabelling.as(call.environment(), text, DataType.STRING);
    }

    private static Expression unpadded(CallSite call) {
        return call.call("trimRight", plain(call, call.argument(0)), Literal.of(" "));
    }

    private static Expression comparedText(CallSite call) {
        return switch (TextType.of(call.type(0)).postgres()) {
            case CITEXT -> call.call("lowerUTF8", plain(call, call.argument(0)));
            case BPCHAR -> unpadded(call);
            default -> plain(call, call.argument(0));
        };
    }

    private static Expression orderKey(CallSite call) {
        TextType type = TextType.of(call.type(0));
        if (type.collation().ordersByBytes()) {
            return comparedText(call);
        }
        if (type.postgres() == Base.CITEXT || type.postgres() == Base.BPCHAR) {
            return Routine.call(
                    call.environment(),
                    "_text_order(any)",
                    Relabelling.as(
                            call.environment(),
                            comparedText(call),
                            new TextType(Base.TEXT, 0, type.collation(), false).type()));
        }
        return call.returns(DataType.STRING)
                .costs(200)
                .computes((arguments, rows, scratch) -> {
                    Collation.Keys keys = new Collation.Keys(type.collation());
                    Texts texts = Texts.of(arguments[0], scratch);
                    return RowKernels.text(
                            rows,
                            3 * texts.totalLength(rows),
                            scratch,
                            (row, out) ->
                                    keys.append(
                                            texts.bytes(), texts.start(row), texts.end(row), out));
                })
                .unbounded();
    }

    /// A name has no cast from `bool` of its own, and so takes the short text.
    private static Expression spelled(CallSite call, String target) {
        Expression word = call.call("toString", call.cast(call.argument(0), DataType.BOOL));
        return target.equals("name")
                ? call.call("left", word, Literal.of(DataType.INT32, 1))
                : word;
    }
}
