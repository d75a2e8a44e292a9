package io.coppice.storage.schema;

import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.TypeDescriptor;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A type as bytes: its kind's name, four flags, precision and scale (counts), the zone's and the
/// interval unit's names (empty for none), the element types (list), and the labels (list of name
/// and number). A type that names an aggregate has `+` ahead of its kind, and ends with the
/// function (string), its parameters (list of float bits) and its argument types (list).
public final class TypeCodec {
    private static final String WITH_AGGREGATE = "+";

    private TypeCodec() {}

    public static void write(DataType type, ByteSink sink) {
        AggregateSignature aggregate = type.aggregate();
        sink.writeString((aggregate == null ? "" : WITH_AGGREGATE) + type.kind().name());
        sink.writeBoolean(type.nullable());
        sink.writeBoolean(type.lowCardinality());
        TypeDescriptor stored = type.base().descriptor();
        sink.writeBoolean(stored.flag());
        sink.writeBoolean(stored.truth());
        sink.writeCount(stored.size());
        sink.writeCount(stored.scale());
        writeZone(stored.zone(), sink);
        sink.writeString(stored.unit());
        sink.writeList(stored.elements(), element -> write(element, sink));
        sink.writeList(
                stored.labels(),
                label -> {
                    sink.writeString(label.name());
                    sink.writeNumber(label.value());
                });
        if (aggregate != null) {
            sink.writeString(aggregate.function());
            sink.writeList(
                    aggregate.parameters(),
                    parameter -> {
                        // No parameter is NaN, so that announces a string.
                        sink.writeNumber(
                                Double.doubleToLongBits(
                                        parameter instanceof Double number ? number : Double.NaN));
                        if (parameter instanceof String text) {
                            sink.writeString(text);
                        }
                    });
            sink.writeList(aggregate.arguments(), argument -> write(argument, sink));
        }
    }

    public static DataType read(ByteSource source) {
        String name = source.readString();
        boolean withAggregate = name.startsWith(WITH_AGGREGATE);
        Kind kind = Kind.valueOf(withAggregate ? name.substring(1) : name);
        boolean nullable = source.readBoolean();
        boolean lowCardinality = source.readBoolean();
        boolean flag = source.readBoolean();
        boolean truth = source.readBoolean();
        int size = source.readSize();
        int scale = source.readSize();
        ZoneId zone = readZone(source);
        String unit = source.readString();
        List<DataType> elements = source.readList(() -> read(source));
        List<DataType.Label> labels =
                source.readList(
                        () -> new DataType.Label(source.readString(), (int) source.readNumber()));
        AggregateSignature aggregate =
                withAggregate
                        ? new AggregateSignature(
                                source.readString(),
                                source.readList(() -> readParameter(source)),
                                source.readList(() -> read(source)))
                        : null;
        TypeDescriptor stored =
                new TypeDescriptor(
                        flag, truth, size, scale, zone, unit, elements, labels, aggregate);
        return DataType.of(kind.restore(stored))
                .withNullable(nullable)
                .withLowCardinality(lowCardinality)
                .mergedBy(aggregate);
    }

    static void writeZone(@Nullable ZoneId zone, ByteSink sink) {
        sink.writeString(zone == null ? "" : zone.getId());
    }

    static @Nullable ZoneId readZone(ByteSource source) {
        String id = source.readString();
        return id.isEmpty() ? null : ZoneId.of(id);
    }

    private static Object readParameter(ByteSource source) {
        double number = Double.longBitsToDouble(source.readNumber());
        return Double.isNaN(number) ? source.readString() : number;
    }
}
