package io.coppice.core.function.system;

import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.expression.Literal;
import io.coppice.core.hash.RowBytes;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/// Names a partition by the values of its key.
public final class PartitionIds {
    private static final int LONGEST_READABLE_ID = 64;

    private PartitionIds() {}

    /// An id that is unique to the values, and safe in a file's name: `all` without a key, `201905`
    /// or `20190501-3` for numbers and dates, and else a 128-bit hash.
    public static String of(List<Literal> values) {
        if (values.isEmpty()) {
            return "all";
        }
        if (values.stream()
                .allMatch(value -> !value.isNull() && value.type().lane() == Lane.LONG)) {
            String id =
                    values.stream().map(PartitionIds::readable).collect(Collectors.joining("-"));
            if (id.length() <= LONGEST_READABLE_ID) {
                return id;
            }
        }
        byte[] bytes =
                RowBytes.encode(
                                new TupleVector(
                                        values.stream().map(Literal::value).toList(), 1, null),
                                Scratch.HEAP)
                        .get(0);
        return HexFormat.of()
                .formatHex(Hashing.murmur3_128().hashBytesTo128Bits(bytes).toByteArray());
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
}
