package io.coppice.core.type;

import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import java.time.ZoneId;

/// Float32 or Float64.
public record FloatType(Kind kind) implements BaseType {
    @Override
    public Lane lane() {
        return Lane.DOUBLE;
    }

    @Override
    public int width() {
        return kind == Kind.FLOAT32 ? Float.BYTES : Double.BYTES;
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        NumberParser numbers = new NumberParser();
        boolean single = kind == Kind.FLOAT32;
        return (text, from, to, out) -> {
            boolean valid =
                    single ? numbers.float32(text, from, to) : numbers.float64(text, from, to);
            if (valid) {
                out.appendDouble(numbers.real());
            }
            return valid;
        };
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return kind == Kind.FLOAT32
                ? (_, bits, out) ->
                        NumberPrinter.float32(out, (float) Double.longBitsToDouble(bits))
                : (_, bits, out) -> NumberPrinter.float64(out, Double.longBitsToDouble(bits));
    }

    @Override
    public boolean isQuoted() {
        return false;
    }
}
