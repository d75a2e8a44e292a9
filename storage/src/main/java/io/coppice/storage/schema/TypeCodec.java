package io.coppice.storage.schema;

import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A type as bytes: its kind's name, four flags, precision and scale (counts), the zone's and the
/// interval unit's names (empty for none), the element types (list), and the labels (list of name
/// and number).
public final class TypeCodec {
    private TypeCodec() {}

    public static void write(DataType type, ByteSink sink) {
        sink.writeString(type.kind().name());
        sink.writeBoolean(type.nullable());
        sink.writeBoolean(type.lowCardinality());
        sink.writeBoolean(type.standard());
        sink.writeBoolean(type.truth());
        sink.writeCount(type.precision());
        sink.writeCount(type.scale());
        writeZone(type.zone(), sink);
        sink.writeString(type.unit() == null ? "" : type.unit().name());
        sink.writeList(type.elements(), element -> write(element, sink));
        sink.writeList(
                type.labels(),
                label -> {
                    sink.writeString(label.name());
                    sink.writeNumber(label.value());
                });
    }

    public static DataType read(ByteSource source) {
        Kind kind = Kind.valueOf(source.readString());
        boolean nullable = source.readBoolean();
        boolean lowCardinality = source.readBoolean();
        boolean standard = source.readBoolean();
        boolean truth = source.readBoolean();
        int precision = source.readSize();
        int scale = source.readSize();
        ZoneId zone = readZone(source);
        String unit = source.readString();
        List<DataType> elements = source.readList(() -> read(source));
        List<DataType.Label> labels =
                source.readList(
                        () -> new DataType.Label(source.readString(), (int) source.readNumber()));
        return new DataType(
                kind,
                nullable,
                lowCardinality,
                standard,
                truth,
                precision,
                scale,
                zone,
                elements,
                labels,
                unit.isEmpty() ? null : IntervalUnit.valueOf(unit));
    }

    static void writeZone(@Nullable ZoneId zone, ByteSink sink) {
        sink.writeString(zone == null ? "" : zone.getId());
    }

    static @Nullable ZoneId readZone(ByteSource source) {
        String id = source.readString();
        return id.isEmpty() ? null : ZoneId.of(id);
    }
}
