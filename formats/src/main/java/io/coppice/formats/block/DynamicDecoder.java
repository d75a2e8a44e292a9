package io.coppice.formats.block;

import static java.util.Objects.requireNonNull;

import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.DocumentFields;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/// Reads a block's column of `Variant`, `Dynamic` or `JSON`, laid out as [DynamicEncoder] tells.
final class DynamicDecoder {
    private static final int WITHOUT_LIMIT = 2;

    private final BlockReader reader;
    private final BinaryStream stream;
    private final DataType type;
    private final DynamicValues values = new DynamicValues(ZoneOffset.UTC);

    /// The columns that follow, by the name of their type or their path, in order.
    private final Map<String, DataType> columns = new LinkedHashMap<>();

    private boolean isText;

    /// Reads the column's own prefix. Those of its [#columns] follow.
    DynamicDecoder(BlockReader reader, BinaryStream stream, DataType type) throws IOException {
        this.reader = reader;
        this.stream = stream;
        this.type = type;
        if (type.base() instanceof DocumentType document) {
            long version = stream.word(Long.BYTES);
            isText = version == DynamicEncoder.JSON_AS_STRING;
            if (!isText) {
                columns.putAll(document.typed());
                for (String path : names(version, 0)) {
                    BadBlock.unless(
                            columns.put(path, DataType.DYNAMIC) == null,
                            "it names the path " + path + " twice");
                }
            }
            return;
        }
        Map<String, DataType> byName = new TreeMap<>();
        ((DynamicType) type.base())
                .variants()
                .forEach(variant -> byName.put(variant.toString(), variant));
        if (type.kind() == Kind.DYNAMIC) {
            names(stream.word(Long.BYTES), 1).forEach(name -> byName.put(name, reader.type(name)));
            byName.put(DynamicEncoder.SHARED_VARIANT, DataType.STRING);
        }
        BadBlock.unless(
                stream.word(Long.BYTES) == 0,
                "its rows' types are in a compact layout, which Coppice does not read");
        columns.putAll(byName);
    }

    private List<String> names(long version, int withLimit) throws IOException {
        BadBlock.unless(
                version == withLimit || version == WITHOUT_LIMIT,
                "it has version "
                        + version
                        + " of the layout of "
                        + type.kind().sqlName()
                        + ", which Coppice does not read. Send it as a String");
        long _ = version == withLimit ? stream.count() : 0;
        return BinaryTypes.names(stream);
    }

    /// Whether it is just a column of strings.
    boolean isText() {
        return isText;
    }

    /// Reads the prefixes of the columns that it is made of.
    void readInnerPrefixes() throws IOException {
        for (Map.Entry<String, DataType> column : columns.entrySet()) {
            column.setValue(reader.readPrefix(column.getValue()));
        }
    }

    RawColumn read(int rows) throws IOException {
        VectorBuilder out = new VectorBuilder(type, 0);
        if (type.base() instanceof DocumentType document) {
            readDocuments(document, rows, out);
        } else {
            readVariants(rows, out);
        }
        Vector all = out.build();
        return (from, count, validity, scratch) ->
                validity == null
                        ? all.slice(from, count, scratch)
                        : all.slice(from, count, scratch).withValidity(validity, scratch);
    }

    private Vector column(DataType own, int rows) throws IOException {
        return reader.column(own, own, rows).slice(0, rows, null, Scratch.HEAP).flat(Scratch.HEAP);
    }

    private void readVariants(int rows, VectorBuilder out) throws IOException {
        byte[] places = reader.bytes(rows);
        int[] counts = new int[RowValueWriter.NULL_VARIANT + 1];
        for (int row = 0; row < rows; row++) {
            int place = places[row] & 0xFF;
            BadBlock.unless(
                    place < columns.size() || place == RowValueWriter.NULL_VARIANT,
                    "a row has a type beyond those that are named");
            counts[place]++;
        }
        BadBlock.unless(
                columns.size() <= RowValueWriter.NULL_VARIANT, "it has more than 255 types");
        List<DataType> types = List.copyOf(columns.values());
        List<Vector> vectors = new ArrayList<>();
        for (DataType own : types) {
            vectors.add(column(own, counts[vectors.size()]));
        }
        int shared = List.copyOf(columns.keySet()).indexOf(DynamicEncoder.SHARED_VARIANT);
        int[] next = new int[types.size()];
        for (int row = 0; row < rows; row++) {
            int place = places[row] & 0xFF;
            if (place == RowValueWriter.NULL_VARIANT) {
                out.appendNull();
            } else if (place == shared) {
                DynamicValues.Typed value = shared(vectors.get(place), next[place]++);
                values.append(value.type(), value.value(), 0, out);
            } else {
                values.append(types.get(place), vectors.get(place), next[place]++, out);
            }
        }
    }

    private static DynamicValues.Typed shared(Vector strings, int row) throws IOException {
        byte[] bytes = ((BytesVector) strings).get(row);
        return new RowValueReader(
                        new BinaryStream(new ByteArrayInputStream(bytes)),
                        ZoneOffset.UTC,
                        false,
                        coming ->
                                BadBlock.unless(
                                        coming <= bytes.length, "a shared value is cut short"))
                .readDynamic((DynamicType) DataType.DYNAMIC.base());
    }

    private void readDocuments(DocumentType document, int rows, VectorBuilder out)
            throws IOException {
        Map<String, Vector> vectors = new HashMap<>();
        for (Map.Entry<String, DataType> path : columns.entrySet()) {
            vectors.put(path.getKey(), column(path.getValue(), rows));
        }
        ListVector others = (ListVector) column(DynamicEncoder.SHARED_PATHS, rows);
        List<Vector> sides = ((TupleVector) others.elements()).fields();
        DocumentFields joiner = new DocumentFields(document, ZoneOffset.UTC);
        for (int row = 0; row < rows; row++) {
            Map<String, DynamicValues.Typed> fields = new HashMap<>();
            for (Map.Entry<String, Vector> path : vectors.entrySet()) {
                if (!path.getValue().isNull(row)) {
                    fields.put(
                            path.getKey(),
                            new DynamicValues.Typed(
                                    requireNonNull(columns.get(path.getKey())),
                                    path.getValue().slice(row, 1, Scratch.HEAP)));
                }
            }
            for (int i = others.offsets()[row]; i < others.offsets()[row + 1]; i++) {
                fields.put(((BytesVector) sides.getFirst()).string(i), shared(sides.getLast(), i));
            }
            joiner.join(fields, out);
        }
    }
}
