package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;

/// `extractKeyValuePairs`: the pairs in a line of a log, such as `user:ann, note:"a b"`.
public final class KeyValuePairs {
    private static final byte PLAIN = 0;
    private static final byte ASSIGNS = 1;
    private static final byte SEPARATES = 2;
    private static final byte QUOTES = 3;

    private KeyValuePairs() {}

    public static List<ScalarFunction> all() {
        Parameter mark = TEXT.constant().optional();
        return List.of(
                function("extractKeyValuePairs", "str_to_map", "mapFromString")
                        .is(
                                "The keys and values in a text. The delimiters are `:`, any of blank, `,` and `;`, and `\"`, unless others are given.")
                        .takes(
                                TEXT,
                                mark.named("after a key"),
                                mark.named("between pairs"),
                                mark.named("quote"))
                        .binds(KeyValuePairs::bind));
    }

    private static Expression bind(CallSite call) {
        byte[] kinds = new byte[256];
        List<String> usual = List.of(":", " ,;", "\"");
        for (byte kind = ASSIGNS; kind <= QUOTES; kind++) {
            byte[] marks =
                    (kind < call.count() ? call.constantText(kind) : usual.get(kind - 1))
                            .getBytes(UTF_8);
            for (byte mark : marks) {
                if ((kinds[mark & 0xFF] != PLAIN && kinds[mark & 0xFF] != kind)
                        || (kind != SEPARATES && marks.length > 1)) {
                    throw call.badArgument(
                            "the delimiters must differ, and only that between pairs may be several bytes");
                }
                kinds[mark & 0xFF] = kind;
            }
        }
        return call.byRow()
                .built(
                        DataType.map(DataType.STRING, DataType.STRING),
                        in ->
                                (row, out) -> {
                                    read(
                                            in.bytes(0),
                                            in.start(0, row),
                                            in.end(0, row),
                                            kinds,
                                            out.child(0));
                                    out.endRow();
                                });
    }

    /// The first place with a byte of either kind, or the end.
    private static int find(byte[] text, int from, int end, byte[] kinds, byte one, byte other) {
        int at = from;
        while (at < end && kinds[text[at] & 0xFF] != one && kinds[text[at] & 0xFF] != other) {
            at++;
        }
        return at;
    }

    private static void read(byte[] text, int from, int end, byte[] kinds, VectorBuilder entries) {
        for (int at = from; at < end; at++) {
            boolean quotedKey = kinds[text[at] & 0xFF] == QUOTES;
            int key = quotedKey ? at + 1 : at;
            int keyEnd =
                    quotedKey
                            ? find(text, key, end, kinds, QUOTES, QUOTES)
                            : find(text, key, end, kinds, ASSIGNS, SEPARATES);
            at = quotedKey ? keyEnd + 1 : keyEnd;
            if (at >= end || keyEnd == key || kinds[text[at] & 0xFF] != ASSIGNS) {
                at = keyEnd;
                continue;
            }
            boolean quoted = at + 1 < end && kinds[text[at + 1] & 0xFF] == QUOTES;
            int value = at + (quoted ? 2 : 1);
            byte closer = quoted ? QUOTES : SEPARATES;
            at = find(text, value, end, kinds, closer, closer);
            if (!quoted || at < end) {
                entries.child(0).appendBytes(text, key, keyEnd - key);
                entries.child(1).appendBytes(text, value, at - value);
                entries.endRow();
            }
        }
    }
}
