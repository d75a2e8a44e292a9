package io.coppice.postgres.function.text;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.writing;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.function.array.Cells;
import io.coppice.postgres.function.array.Variadic;
import io.coppice.postgres.routine.AggregateSite;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.Identifiers;
import io.coppice.postgres.type.PostgresType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The routines that make one string of several values.
final class Joining {

    /// After a `%`: a position, flags, a width or the position of one, and the conversion.
    private static final Pattern SPECIFIER =
            Pattern.compile("(?:(\\d{1,9})\\$)?(-*)(?:(\\d{1,9})|(\\*)(?:(\\d{1,9})\\$)?)?([sIL])");

    private Joining() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String sides : List.of("text, text", "anynonarray, text", "text, anynonarray")) {
            routines.add(
                    routine("||(" + sides + ") text")
                            .is("Both, as text.")
                            .binds(
                                    PIECEWISE,
                                    call -> call.call("concat", asText(call, 0), asText(call, 1))));
        }
        for (String type : List.of("text", "anyelement")) {
            routines.add(
                    routine("quote_literal(" + type + ") text")
                            .is("As a constant of SQL.")
                            .binds(FEW_VALUES, Joining::quoted));
            routines.add(
                    routine("quote_nullable(" + type + ") text")
                            .is("As a constant of SQL, which may be NULL.")
                            .seeingNulls()
                            .binds(
                                    FEW_VALUES,
                                    call ->
                                            call.call(
                                                    "coalesce", quoted(call), Literal.of("NULL"))));
        }
        for (String type : List.of("text", "bytea")) {
            routines.add(
                    routine("string_agg(" + type + ", " + type + ") " + type)
                            .is(
                                    "The values that are not NULL, each but the first after its separator.")
                            .gathers(Joining::gather));
        }
        routines.addAll(
                List.of(
                        routine("||(bytea, bytea) bytea")
                                .is("Both.")
                                .binds(
                                        PIECEWISE,
                                        call ->
                                                call.call(
                                                        "concat",
                                                        Rowwise.plain(call, 0),
                                                        Rowwise.plain(call, 1))),
                        routine("concat(variadic any) text")
                                .is("The text of the values that are not NULL.")
                                .seeingNulls()
                                .binds(PIECEWISE, Joining::concat),
                        routine("concat_ws(text, variadic any) text")
                                .is(
                                        "The text of the values that are not NULL, with a separator between them.")
                                .seeingNulls()
                                .binds(PIECEWISE, Joining::separated),
                        routine("format(text) text")
                                .is("The text, with `%` for `%%`.")
                                .binds(FEW_VALUES, Joining::format),
                        routine("format(text, variadic any) text")
                                .is(
                                        "The text, with the values in the places of `%s`, `%I` and `%L`.")
                                .seeingNulls()
                                .binds(FEW_VALUES, Joining::format),
                        routine("_format(text, any) text")
                                .is("The same, with the values' texts in an array.")
                                .seeingNulls()
                                .binds(FEW_VALUES, Joining::formatList),
                        writing(
                                "quote_ident(text) text",
                                "As a name in SQL.",
                                (row, out) -> out.append(name(row.text(0)))),
                        writing(
                                "_literal(text) text",
                                "As a constant of SQL.",
                                (row, out) -> out.append(literal(row.text(0)))),
                        routine("_joined(any, any) text")
                                .is(
                                        "The strings that are not NULL, after one separator or each after its own. NULL for none.")
                                .seeingNulls()
                                .binds(FEW_VALUES, Joining::joined)));
        return routines;
    }

    /// A cast to text, which for a few types is not their output.
    private static Expression asText(CallSite call, int argument) {
        String base = PostgresType.of(call.type(argument)).base().single().name();
        return Set.of("bool", "bpchar", "inet").contains(base)
                ? Relabelling.as(
                        call.environment(),
                        Routine.call(
                                call.environment(),
                                "::(" + base + ",text)",
                                call.argument(argument),
                                CallSite.witness(DataType.STRING),
                                CastContext.EXPLICIT.literal()),
                        DataType.STRING)
                : Rowwise.output(call, call.argument(argument));
    }

    private static Expression quoted(CallSite call) {
        return Routine.call(call.environment(), "_literal(text)", asText(call, 0));
    }

    private static String literal(String text) {
        return (text.contains("\\") ? "E'" : "'")
                + text.replace("\\", "\\\\").replace("'", "''")
                + "'";
    }

    private static String name(String text) {
        return Identifiers.quoted(text);
    }

    /// The elements of a VARIADIC array between separators.
    private static Expression spread(CallSite call, Expression array, Expression separator) {
        return Routine.call(
                call.environment(),
                "array_to_string(anyarray,text,text)",
                array,
                separator,
                Literal.nullOf(DataType.STRING));
    }

    private static Expression concat(CallSite call) {
        Expression array = Variadic.array(call, 0);
        if (array != null) {
            return spread(call, array, Literal.of(""));
        }
        List<Expression> parts = new ArrayList<>();
        for (Expression value : call.arguments()) {
            Expression text = Rowwise.output(call, value);
            parts.add(text.type().nullable() ? call.call("coalesce", text, Literal.of("")) : text);
        }
        return parts.size() == 1 ? parts.getFirst() : call.environment().call("concat", parts);
    }

    private static Expression separated(CallSite call) {
        Expression array = Variadic.array(call, 1);
        if (array != null) {
            return spread(call, array, call.argument(0));
        }
        call.arguments().replaceAll(value -> Rowwise.output(call, value));
        if (call.arguments().stream().noneMatch(value -> value.type().nullable())) {
            return call.environment().call("concatWithSeparator", call.arguments());
        }
        return call.returns(DataType.STRING.withNullable(call.argument(0).type().nullable()))
                .costs(8 * call.count())
                .computes((arguments, rows, scratch) -> {
                    Texts[] parts =
                            Stream.of(arguments)
                                    .map(part -> Texts.of(part, scratch))
                                    .toArray(Texts[]::new);
                    return RowKernels.text(
                                    rows,
                                    16L * rows * parts.length,
                                    scratch,
                                    (row, out) -> {
                                        boolean follows = false;
                                        for (int i = 1; i < parts.length; i++) {
                                            if (!arguments[i].isNull(row)) {
                                                if (follows) {
                                                    parts[0].appendTo(out, row);
                                                }
                                                parts[i].appendTo(out, row);
                                                follows = true;
                                            }
                                        }
                                    })
                            .withValidity(arguments[0].validity(), scratch);
                })
                .unbounded();
    }

    private static Expression format(CallSite call) {
        Expression array = Variadic.array(call, 1);
        Expression listed =
                array != null
                        ? Routine.call(call.environment(), "_outputs(any)", array)
                        : call.environment()
                                .call(
                                        "array",
                                        call.arguments().stream()
                                                .skip(1)
                                                .map(value -> Rowwise.output(call, value))
                                                .toList());
        return Routine.call(call.environment(), "_format(text,any)", call.argument(0), listed);
    }

    private static Expression formatList(CallSite call) {
        return Rowwise.bind(
                call,
                DataType.STRING.withNullable(call.argument(0).type().nullable()),
                () ->
                        (row, out) -> {
                            if (row.isNull(0)) {
                                out.appendNull();
                            } else {
                                out.appendString(formatted(row));
                            }
                        });
    }

    private static String formatted(Row row) {
        String form = row.text(0);
        List<@Nullable String> values = Cells.of(row, 1).strings();
        Matcher specifier = SPECIFIER.matcher(form);
        StringBuilder out = new StringBuilder();
        int last = 0;
        for (int at = 0; at < form.length(); ) {
            if (form.charAt(at) != '%' || form.startsWith("%%", at)) {
                out.append(form.charAt(at));
                at += form.charAt(at) == '%' ? 2 : 1;
                continue;
            }
            if (!specifier.region(at + 1, form.length()).lookingAt()) {
                throw Rowwise.invalid(
                        "format() has a % that is none of %s, %I and %L. For a single %, write %%");
            }
            at = specifier.end();
            int width = specifier.group(3) == null ? 0 : Integer.parseInt(specifier.group(3));
            if (specifier.group(4) != null) {
                last = place(values.size(), specifier.group(5), last);
                width = width(Objects.requireNonNullElse(values.get(last - 1), "0").strip());
            }
            last = place(values.size(), specifier.group(1), last);
            String text = converted(values.get(last - 1), specifier.group(6));
            String padding =
                    " "
                            .repeat(
                                    Substrings.checkedSize(
                                            Math.abs((long) width)
                                                    - text.codePointCount(0, text.length())));
            out.append(
                    width < 0 || !specifier.group(2).isEmpty() ? text + padding : padding + text);
        }
        return out.toString();
    }

    private static int width(String text) {
        if (!text.matches("[-+]?\\d{1,9}")) {
            throw Rowwise.invalid(
                    "A width in format() is a whole number of at most nine digits, not " + text);
        }
        return Integer.parseInt(text);
    }

    private static int place(int count, @Nullable String written, int last) {
        int place = written == null ? last + 1 : Integer.parseInt(written);
        if (place == 0 || place > count) {
            throw Rowwise.invalid(
                    "format() asks for argument "
                            + place
                            + ", but has "
                            + count
                            + ", counted from 1");
        }
        return place;
    }

    private static String converted(@Nullable String value, String conversion) {
        if (value == null && conversion.equals("I")) {
            throw new CoppiceException(
                    ErrorCode.NULL_IS_NOT_ALLOWED, "NULL cannot be formatted as a name");
        }
        return switch (conversion) {
            case "s" -> value == null ? "" : value;
            case "L" -> value == null ? "NULL" : literal(value);
            default -> name(requireNonNull(value));
        };
    }

    private static Expression gather(AggregateSite call) {
        if (call.argument(1) instanceof Literal separator) {
            boolean anyOrder = call.written().order().isEmpty() && !call.written().distinct();
            return Routine.call(
                    call.environment(),
                    "_joined(any,any)",
                    anyOrder
                            ? call.of("groupArray", call.argument(0))
                            : call.collected(call.argument(0)),
                    separator);
        }
        return Routine.call(
                call.environment(),
                "_joined(any,any)",
                call.collected(call.engine("tuple", call.argument(0), call.argument(1))),
                Literal.of(""));
    }

    private static Expression joined(CallSite call) {
        return Rowwise.bind(
                call,
                DataType.STRING.withNullable(true),
                () -> {
                    TextBuffer text = new TextBuffer();
                    return (row, out) -> {
                        List<Vector> pairs =
                                row.elements(0) instanceof TupleVector tuples
                                        ? tuples.fields()
                                        : null;
                        BytesVector values =
                                (BytesVector) (pairs == null ? row.elements(0) : pairs.getFirst());
                        BytesVector separators =
                                (BytesVector) (pairs == null ? row.vector(1) : pairs.getLast());
                        boolean any = false;
                        text.clear();
                        for (int i = row.start(0); i < row.end(0) && !row.isNull(0); i++) {
                            int own = pairs == null ? row.index(1) : i;
                            if (!values.isNull(i)) {
                                if (any && !separators.isNull(own)) {
                                    text.append(
                                            separators.bytes(),
                                            separators.offsets()[own],
                                            separators.offsets()[own + 1]);
                                }
                                text.append(
                                        values.bytes(),
                                        values.offsets()[i],
                                        values.offsets()[i + 1]);
                                any = true;
                            }
                        }
                        if (any) {
                            out.appendBytes(text.bytes(), 0, text.size());
                        } else {
                            out.appendNull();
                        }
                    };
                });
    }
}
