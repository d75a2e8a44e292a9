package io.coppice.core.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/// JSON text: `json` as it was written, or `jsonb` or `VARIANT` in its normal form.
public record JsonType(Kind kind) implements BaseType {
    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        TextBuffer normal = new TextBuffer();
        return (text, from, to, out) -> {
            JsonText json = new JsonText(text).endingAt(to);
            int value = json.start(from);
            if (value == JsonText.ABSENT) {
                return false;
            }
            if (kind == Kind.JSON) {
                return ValueParser.VERBATIM.parse(text, from, to, out);
            }
            normal.clear();
            if (kind == Kind.JSONB) {
                JsonPrinter.normalise(json, value, normal);
            } else {
                JsonPrinter.sorted(json, value, normal);
            }
            return ValueParser.VERBATIM.parse(normal.bytes(), 0, normal.size(), out);
        };
    }

    @Override
    public String refusalCause(int length) {
        return "it is not valid JSON, or is nested more than " + JsonText.DEEPEST + " deep";
    }

    /// The function that gives a `jsonb` value's key.
    public static String keyOfJsonb(Likeness question) {
        return question == Likeness.EQUALITY ? "_jsonEqualityKey" : "_jsonOrderKey";
    }

    @Override
    public @Nullable String keyFunction(Likeness question) {
        return kind == Kind.JSONB ? keyOfJsonb(question) : null;
    }

    @Override
    public byte[] zeroBytes() {
        return "null".getBytes(UTF_8);
    }
}
