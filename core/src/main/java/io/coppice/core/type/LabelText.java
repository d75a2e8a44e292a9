package io.coppice.core.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Escapes;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/// Reads and prints an enum's values. A value is read by its name, or else by its number.
final class LabelText implements ValueParser, ValuePrinter {
    private final int[] values;
    private final byte[][] names;

    /// The labels' places, in the order of their names.
    private final int[] byName;

    private final NumberParser numbers = new NumberParser();

    /// @param labels by rising value
    LabelText(List<DataType.Label> labels) {
        values = labels.stream().mapToInt(DataType.Label::value).toArray();
        names = labels.stream().map(label -> label.name().getBytes(UTF_8)).toArray(byte[][]::new);
        byName =
                IntStream.range(0, names.length)
                        .boxed()
                        .sorted((a, b) -> Arrays.compareUnsigned(names[a], names[b]))
                        .mapToInt(Integer::intValue)
                        .toArray();
    }

    @Override
    public boolean parse(byte[] text, int from, int to, ValueSink out) {
        int low = 0;
        int high = names.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            byte[] name = names[byName[middle]];
            int order = Arrays.compareUnsigned(name, 0, name.length, text, from, to);
            if (order == 0) {
                return ValueParser.taken(values[byName[middle]], out);
            }
            low = order < 0 ? middle + 1 : low;
            high = order < 0 ? high : middle;
        }
        return numbers.signed(text, from, to, Short.MIN_VALUE, Short.MAX_VALUE)
                && Arrays.binarySearch(values, (int) numbers.value()) >= 0
                && ValueParser.taken(numbers.value(), out);
    }

    @Override
    public void print(long high, long low, TextBuffer out) {
        out.append(name(low));
    }

    @Override
    public void printEscaped(long high, long low, TextBuffer out) {
        byte[] name = name(low);
        Escapes.escape(name, 0, name.length, out);
    }

    private byte[] name(long value) {
        // What lies under a NULL need not be a label.
        return names[Math.max(0, Arrays.binarySearch(values, (int) value))];
    }
}
