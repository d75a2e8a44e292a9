package io.coppice.formats.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.system.Release;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.formats.FormatSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MapType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/// Writes batches to a stream as one Parquet file, with one row group in memory at a time. A failed
/// write is an [UncheckedIOException].
public final class ParquetWriter {
    private static final long ROW_GROUP_BYTES =
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);
    private final List<Field> fields;
    private final OutputStream stream;
    private final CompressionCodec codec;
    private final int groupRows;
    private final BatchBuilder pending;
    private final List<SchemaElement> schema = new ArrayList<>();
    private final List<LeafWriter> leaves = new ArrayList<>();
    private final List<RowGroup> groups = new ArrayList<>();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final Scratch scratch = new Scratch();
    private long written;
    private long pendingBytes;

    public ParquetWriter(List<Field> fields, OutputStream stream, FormatSettings settings) {
        this.fields = fields;
        this.stream = stream;
        codec = Codecs.named(settings.parquetCodec());
        groupRows = settings.parquetGroupRows();
        pending = new BatchBuilder(fields.stream().map(Field::type).toList(), 0);
        schema.add(new SchemaElement("schema").setNum_children(fields.size()));
        Set<String> names = new HashSet<>();
        for (Field field : fields) {
            if (!names.add(field.name())) {
                throw new CoppiceException(
                        ErrorCode.DUPLICATE_COLUMN,
                        "A Parquet file cannot have two columns named "
                                + field.name()
                                + ". Give one another name with AS");
            }
            declare(List.of(field.name()), field.type());
        }
        out.writeBytes(ParquetFile.MAGIC.getBytes(UTF_8));
    }

    private void declare(List<String> path, DataType type) {
        SchemaElement element =
                type.elements().isEmpty()
                        ? LogicalTypes.write(path.getLast(), type)
                        : new SchemaElement(path.getLast()).setNum_children(type.elements().size());
        schema.add(
                element.setRepetition_type(
                        isOptional(type)
                                ? FieldRepetitionType.OPTIONAL
                                : FieldRepetitionType.REQUIRED));
        switch (type.kind()) {
            case ARRAY -> {
                element.setConverted_type(ConvertedType.LIST)
                        .setLogicalType(LogicalType.LIST(new ListType()));
                schema.add(repeated("list", 1));
                declare(below(path, "list", "element"), type.element());
            }
            case MAP -> {
                element.setConverted_type(ConvertedType.MAP)
                        .setLogicalType(LogicalType.MAP(new MapType()));
                schema.add(repeated("key_value", 2));
                declare(below(path, "key_value", "key"), type.element().elements().get(0));
                declare(below(path, "key_value", "value"), type.element().elements().get(1));
            }
            case TUPLE -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    declare(
                            below(
                                    path,
                                    type.fieldNames().isEmpty()
                                            ? String.valueOf(i + 1)
                                            : type.fieldNames().get(i)),
                            type.elements().get(i));
                }
            }
            default -> leaves.add(new LeafWriter(type, element, path, codec));
        }
    }

    private static boolean isOptional(DataType type) {
        return type.nullable() || type.kind() == Kind.NOTHING;
    }

    private static SchemaElement repeated(String name, int children) {
        return new SchemaElement(name)
                .setRepetition_type(FieldRepetitionType.REPEATED)
                .setNum_children(children);
    }

    private static List<String> below(List<String> path, String... names) {
        return Stream.concat(path.stream(), Stream.of(names)).toList();
    }

    public void write(Batch batch) {
        Batch flat = batch.flat(scratch);
        pendingBytes += flat.byteSize();
        for (int from = 0; from < flat.rows(); ) {
            int count = Math.min(flat.rows() - from, groupRows - pending.rows());
            pending.appendFlat(flat, from, count);
            from += count;
            if (pending.rows() == groupRows || pendingBytes >= ROW_GROUP_BYTES) {
                writeGroup();
            }
        }
        scratch.release(0);
    }

    private void writeGroup() {
        Batch rows = pending.build();
        List<ColumnChunk> chunks = new ArrayList<>();
        try {
            for (int i = 0; i < fields.size(); i++) {
                writeColumn(
                        fields.get(i).type(), rows.column(i), Entries.ofRows(rows.rows()), chunks);
                drain();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        groups.add(
                new RowGroup(
                        chunks,
                        chunks.stream()
                                .mapToLong(chunk -> chunk.meta_data.total_uncompressed_size)
                                .sum(),
                        rows.rows()));
        pending.clear();
        pendingBytes = 0;
    }

    private void writeColumn(DataType type, Vector vector, Entries outer, List<ColumnChunk> chunks)
            throws IOException {
        Entries entries = isOptional(type) ? outer.optional(vector) : outer;
        switch (vector) {
            case ListVector lists ->
                    writeColumn(type.element(), lists.elements(), entries.elements(lists), chunks);
            case TupleVector tuples -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    writeColumn(type.elements().get(i), tuples.fields().get(i), entries, chunks);
                }
            }
            default -> chunks.add(leaves.get(chunks.size()).write(entries, vector, out, written));
        }
    }

    private void drain() throws IOException {
        out.writeTo(stream);
        written += out.size();
        out.reset();
    }

    /// Writes the last row group and the footer, and flushes the stream.
    public void finish() {
        if (pending.rows() > 0) {
            writeGroup();
        }
        FileMetaData footer =
                new FileMetaData(
                                1,
                                schema,
                                groups.stream().mapToLong(RowGroup::getNum_rows).sum(),
                                groups)
                        .setCreated_by("coppice version " + Release.VERSION)
                        .setColumn_orders(
                                Collections.nCopies(
                                        leaves.size(),
                                        ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
        try {
            int start = out.size();
            Util.writeFileMetaData(footer, out);
            byte[] length = new byte[4];
            Words.putInt(length, 0, out.size() - start);
            out.writeBytes(length);
            out.writeBytes(ParquetFile.MAGIC.getBytes(UTF_8));
            drain();
            stream.flush();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
