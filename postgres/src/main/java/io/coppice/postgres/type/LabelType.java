package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.postgres.type.PostgresType.Base;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/// An enum. Its values are held as their labels, so a label can be added anywhere in the order and
/// no part changes.
///
/// @param labels in their order
public record LabelType(String name, List<String> labels) implements OwnType {
    static final String START = "enum ";

    /// No other object has a number as high as an enum's.
    public static final int FIRST_OID = 0x5000_0000;

    /// The name and the labels, each as the count of its chars, a colon and itself.
    static LabelType parse(String spelling) {
        List<String> words = new ArrayList<>();
        for (int at = START.length(); at < spelling.length(); ) {
            int colon = spelling.indexOf(':', at);
            int end =
                    colon < 0 ? -1 : colon + 1 + Integer.parseUnsignedInt(spelling, at, colon, 10);
            if (end < 0 || end > spelling.length()) {
                throw new NumberFormatException(spelling);
            }
            words.add(spelling.substring(colon + 1, end));
            at = end + 1;
        }
        return new LabelType(words.getFirst(), List.copyOf(words.subList(1, words.size())));
    }

    @Override
    public String spelling() {
        return Stream.concat(Stream.of(name), labels.stream())
                .map(word -> word.length() + ":" + word)
                .collect(Collectors.joining(" ", START, ""));
    }

    /// An even number that follows from its name and labels, so that a column's type alone tells
    /// it.
    public int oid() {
        CRC32C sum = new CRC32C();
        sum.update(spelling().getBytes(UTF_8));
        return FIRST_OID + (int) (sum.getValue() % (Integer.MAX_VALUE - FIRST_OID)) / 2 * 2;
    }

    @Override
    public Base postgres() {
        return Base.ENUM;
    }

    @Override
    public Kind kind() {
        return Kind.STRING;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public byte[] zeroBytes() {
        return (labels.isEmpty() ? "" : labels.getFirst()).getBytes(UTF_8);
    }

    @Override
    public @Nullable String keyFunction(Likeness question) {
        return question == Likeness.ORDER ? PREFIX + "_enum_order(any)" : null;
    }

    @Override
    public TextReader reader(FunctionContext context) {
        Places places = places();
        return (text, from, to, out) -> {
            if (places.of(text, from, to) == labels.size()) {
                throw new CoppiceException(
                        ErrorCode.UNKNOWN_ELEMENT_OF_ENUM,
                        "Invalid input value for enum "
                                + name
                                + ": "
                                + TextReader.shown(text, from, to));
            }
            out.appendBytes(text, from, to - from);
        };
    }

    /// Finds labels.
    public interface Places {
        /// The place of a label from 0, or the count of labels for any other text.
        int of(byte[] text, int from, int to);
    }

    public Places places() {
        byte[][] spelled =
                labels.stream().map(label -> label.getBytes(UTF_8)).toArray(byte[][]::new);
        return (text, from, to) -> {
            int place = 0;
            while (place < spelled.length
                    && !Arrays.equals(spelled[place], 0, spelled[place].length, text, from, to)) {
                place++;
            }
            return place;
        };
    }
}
