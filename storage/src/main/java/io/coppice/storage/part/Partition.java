package io.coppice.storage.part;

import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.expression.Literal;
import io.coppice.core.hash.RowBytes;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.schema.ExpressionCodec;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/// The value of a table's partition key.
///
/// @param id unique to the value, and safe in a file's name: `all` without a key, `201905` or
///   `20190501-3` for numbers and dates, and else a 128-bit hash
/// @param values one for each expression of the key
public record Partition(String id, List<Literal> values) {
    private static final int LONGEST_READABLE_ID = 64;

    public static Partition of(List<Literal> values) {
        if (values.isEmpty()) {
            return new Partition("all", values);
        }
        if (values.stream()
                .allMatch(value -> !value.isNull() && value.type().lane() == Lane.LONG)) {
            String id = values.stream().map(Partition::readable).collect(Collectors.joining("-"));
            if (id.length() <= LONGEST_READABLE_ID) {
                return new Partition(id, values);
            }
        }
        byte[] bytes =
                RowBytes.encode(
                                new TupleVector(
                                        values.stream().map(Literal::value).toList(), 1, null),
                                Scratch.HEAP)
                        .get(0);
        return new Partition(
                HexFormat.of()
                        .formatHex(Hashing.murmur3_128().hashBytesTo128Bits(bytes).toByteArray()),
                values);
    }

    private static String readable(Literal value) {
        if (value.type().isDate()) {
            LocalDate date = LocalDate.ofEpochDay(value.longValue());
            return Long.toString(
                    date.getYear() * 10_000L + date.getMonthValue() * 100L + date.getDayOfMonth());
        }
        return value.type().ordersUnsigned()
                ? Long.toUnsignedString(value.longValue())
                : Long.toString(value.longValue());
    }

    public void write(ByteSink sink) {
        sink.writeString(id);
        sink.writeList(values, value -> ExpressionCodec.write(value, sink));
    }

    public static Partition read(ByteSource source) {
        return new Partition(
                source.readString(), source.readList(() -> (Literal) ExpressionCodec.read(source)));
    }
}
