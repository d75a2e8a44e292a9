package io.coppice.storage.schema;

import io.coppice.core.expression.Column;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;

/// A [TableSchema] as bytes: its components in order, with lists and expressions as elsewhere.
public final class SchemaCodec {
    private SchemaCodec() {}

    public static void write(TableSchema schema, ByteSink sink) {
        sink.writeList(schema.columns(), column -> ExpressionCodec.write(column, sink));
        sink.writeList(schema.partitionBy(), key -> ExpressionCodec.write(key, sink));
        sink.writeList(
                schema.orderBy(),
                key -> {
                    ExpressionCodec.write(key.expression(), sink);
                    sink.writeBoolean(key.descending());
                });
        sink.writeList(
                schema.indexes(),
                index -> {
                    sink.writeCount(index.id());
                    sink.writeString(index.name());
                    ExpressionCodec.write(index.expression(), sink);
                    sink.writeString(index.method().name());
                    sink.writeCount(index.size());
                    sink.writeLong(Double.doubleToLongBits(index.falsePositiveRate()));
                });
        sink.writeCount(schema.granularity());
        sink.writeCount(schema.nextId());
    }

    public static TableSchema read(ByteSource source) {
        return new TableSchema(
                source.readList(() -> (Column) ExpressionCodec.read(source)),
                source.readList(() -> ExpressionCodec.read(source)),
                source.readList(() ->
                        new TableSchema.SortKey(
                                ExpressionCodec.read(source), source.readBoolean())),
                source.readList(() ->
                        new SkipIndex(
                                source.readSize(),
                                source.readString(),
                                ExpressionCodec.read(source),
                                SkipIndex.Method.valueOf(source.readString()),
                                source.readSize(),
                                Double.longBitsToDouble(source.readLong()))),
                source.readSize(),
                source.readSize());
    }
}
