package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/// Text for people to read.
public final class FormatFunctions {
    private FormatFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("format")
                        .is(
                                "The template with each `{}` or `{0}` replaced by an argument. `{{` and `}}` are braces.")
                        .takes(TEXT.named("template").constant(), ANY.repeated())
                        .binds(FEW_VALUES, FormatFunctions::format),
                readable(
                        function("formatReadableSize").is("Bytes as `1.50 KiB`."),
                        1024,
                        List.of(
                                " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB",
                                " YiB")),
                readable(
                        function("formatReadableDecimalSize").is("Bytes as `1.50 KB`."),
                        1000,
                        List.of(" B", " KB", " MB", " GB", " TB", " PB", " EB", " ZB", " YB")),
                readable(
                        function("formatReadableQuantity").is("A number as `1.50 million`."),
                        1000,
                        List.of(
                                "",
                                " thousand",
                                " million",
                                " billion",
                                " trillion",
                                " quadrillion",
                                " quintillion",
                                " sextillion",
                                " septillion")));
    }

    private static ScalarFunction readable(
            ScalarFunction.Draft draft, int step, List<String> units) {
        return draft.takes(NUMBER)
                .binds(
                        FEW_VALUES,
                        call ->
                                call.coerced(DataType.FLOAT64)
                                        .returns(DataType.STRING)
                                        .costs(200)
                                        .computes((arguments, rows, scratch) -> {
                                            double[] values = arguments[0].doubles(scratch);
                                            return RowKernels.text(
                                                    rows,
                                                    12L * rows,
                                                    scratch,
                                                    (row, out) ->
                                                            print(values[row], step, units, out));
                                        })
                                        .unbounded());
    }

    private static void print(double number, int step, List<String> units, TextBuffer out) {
        double value = number;
        int unit = 0;
        for (; unit + 1 < units.size() && Math.abs(value) >= step; unit++) {
            value /= step;
        }
        double hundredths = Math.abs(value) * 100;
        if (hundredths < 1e15) {
            // Only at a half does the product's own rounding decide.
            double rest = hundredths - Math.floor(hundredths);
            long rounded =
                    (long) hundredths
                            + (rest > 0.5
                                            || (rest == 0.5
                                                    && Math.fma(Math.abs(value), 100, -hundredths)
                                                            >= 0)
                                    ? 1
                                    : 0);
            NumberPrinter.unsigned(value < 0 ? out.append('-') : out, rounded / 100);
            NumberPrinter.padded(out.append('.'), rounded, 2);
        } else if (Double.isFinite(value)) {
            out.append(value < 0 ? "-" : "")
                    .append(
                            new BigDecimal(Math.abs(value))
                                    .setScale(2, RoundingMode.HALF_UP)
                                    .toPlainString());
        } else {
            NumberPrinter.float64(out, value);
        }
        out.append(units.get(unit));
    }

    /// Fixed text, and then the argument of this index, unless that is 0.
    private record Piece(TextBuffer text, int argument) {}

    private static Expression format(CallSite call) {
        Piece[] pieces = pieces(call).toArray(Piece[]::new);
        for (int i = 1; i < call.count(); i++) {
            call.coerced(i, DataType.STRING);
        }
        return call.returns(DataType.STRING)
                .costs(10 * pieces.length)
                .computes((arguments, rows, scratch) -> {
                    Texts[] texts =
                            Stream.of(arguments)
                                    .map(argument -> Texts.of(argument, scratch))
                                    .toArray(Texts[]::new);
                    return RowKernels.text(
                            rows,
                            16L * pieces.length * rows,
                            scratch,
                            (row, out) -> {
                                for (Piece piece : pieces) {
                                    out.append(piece.text.bytes(), 0, piece.text.size());
                                    if (piece.argument > 0) {
                                        texts[piece.argument].appendTo(out, row);
                                    }
                                }
                            });
                })
                .unbounded();
    }

    private static List<Piece> pieces(CallSite call) {
        byte[] template = requireNonNull(call.constant(0)).bytesValue();
        List<Piece> pieces = new ArrayList<>();
        TextBuffer text = new TextBuffer(16);
        int unnumbered = 0;
        int at = 0;
        while (at < template.length) {
            byte next = template[at++];
            boolean isBrace = next == '{' || next == '}';
            if (!isBrace || (at < template.length && template[at] == next)) {
                text.append(next);
                at += isBrace ? 1 : 0;
                continue;
            }
            int start = at;
            long index = 0;
            for (; at < template.length && template[at] >= '0' && template[at] <= '9'; at++) {
                index = Math.min(index * 10 + template[at] - '0', Integer.MAX_VALUE);
            }
            if (next == '}' || at == template.length || template[at] != '}') {
                throw call.badArgument(
                        "the brace at byte "
                                + start
                                + " of the template has no partner. Write {{ or }} for a brace");
            }
            index = at++ == start ? unnumbered++ : index;
            if (unnumbered != 0 && unnumbered != pieces.size() + 1) {
                throw call.badArgument("the template mixes {} with numbered places. Use one kind");
            }
            if (index + 1 >= call.count()) {
                throw call.badArgument(
                        "the template has a place for argument "
                                + index
                                + ", counted from 0, which is missing");
            }
            pieces.add(new Piece(text, (int) index + 1));
            text = new TextBuffer(16);
        }
        pieces.add(new Piece(text, 0));
        return pieces;
    }
}
