package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// How alike two strings are, by the runs of 4 bytes or of 3 characters that they share.
public final class NgramFunctions {
    private NgramFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> all = new ArrayList<>();
        for (String unit : List.of("", "UTF8")) {
            for (boolean searches : new boolean[] {false, true}) {
                String stem = searches ? "ngramSearch" : "ngramDistance";
                String runs = unit.isEmpty() ? "runs of 4 bytes" : "runs of 3 characters";
                all.add(
                        function(stem + unit)
                                .is(
                                        searches
                                                ? "The share of the second string's "
                                                        + runs
                                                        + " that the first has."
                                                : "The share of their "
                                                        + runs
                                                        + " that only one string has.")
                                .takes(TEXT, TEXT)
                                .binds(call ->
                                        call.byRow()
                                                .floats(
                                                        DataType.FLOAT32,
                                                        in -> {
                                                            Runs first =
                                                                    new Runs(
                                                                            in.text(0),
                                                                            !unit.isEmpty());
                                                            Runs second =
                                                                    new Runs(
                                                                            in.text(1),
                                                                            !unit.isEmpty());
                                                            return row ->
                                                                    measure(
                                                                            first.read(row),
                                                                            second.read(row),
                                                                            searches);
                                                        })));
                all.add(
                        function(stem + "CaseInsensitive" + unit)
                                .is("The same, in any letter case.")
                                .takes(TEXT, TEXT)
                                .binds(call ->
                                        call.call(
                                                stem + unit,
                                                call.call("lower" + unit, call.argument(0)),
                                                call.call("lower" + unit, call.argument(1)))));
            }
        }
        return all;
    }

    private static float measure(Runs first, Runs second, boolean searches) {
        int shared = 0;
        for (int i = 0, j = 0; i < first.count && j < second.count; ) {
            long a = first.codes[i];
            long b = second.codes[j];
            shared += a == b ? 1 : 0;
            i += a <= b ? 1 : 0;
            j += a >= b ? 1 : 0;
        }
        float all = (float) first.count + second.count;
        return searches
                ? 1 - (float) (second.count - shared) / Math.max(1, second.count)
                : (all - 2 * shared) / Math.max(1, all);
    }

    /// One row's runs, each packed into a number, in order.
    private static final class Runs {
        private static final int CHARACTER_BITS = 21;

        private final Texts texts;
        private final boolean characters;
        private long[] codes = new long[64];
        private int count;

        Runs(Texts texts, boolean characters) {
            this.texts = texts;
            this.characters = characters;
        }

        Runs read(int row) {
            if (codes.length < texts.length(row)) {
                codes = new long[texts.length(row)];
            }
            byte[] bytes = texts.bytes();
            int end = texts.end(row);
            long run = 0;
            count = 0;
            for (int at = texts.start(row), seen = 1; at < end; seen++) {
                int next = characters ? Utf8.next(bytes, at, end) : at + 1;
                int unit = bytes[at] & (next - at == 1 ? 0xFF : 0x7F >> (next - at));
                for (at++; at < next; at++) {
                    unit = unit << 6 | (bytes[at] & 0x3F);
                }
                run =
                        characters
                                ? (run << CHARACTER_BITS | unit) & Long.MAX_VALUE
                                : (run << 8 | unit) & 0xFFFF_FFFFL;
                if (seen >= (characters ? 3 : 4)) {
                    codes[count++] = run;
                }
            }
            Arrays.sort(codes, 0, count);
            return this;
        }
    }
}
