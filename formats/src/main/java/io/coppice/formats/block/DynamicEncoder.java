package io.coppice.formats.block;

import static java.util.Objects.requireNonNull;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.DocumentFields;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Gathers a block's column of `Variant`, `Dynamic` or `JSON`. Its prefix, which stands ahead of
/// all values of the outermost column, names the types and the paths that the block has.
///
/// ```
/// Variant  prefix  the u64 0, and each type's prefix
///          values  each row's type as a byte, 255 for NULL; then a column of each type
/// Dynamic  prefix  the u64 1, a limit (count), the types (count, strings), and a Variant's prefix
///          values  a Variant of those types and of SharedVariant, all in the order of their names
/// JSON     prefix  the u64 0, a limit (count), the paths (count, strings), each typed path's prefix,
///                  and a Dynamic's prefix for each of those paths
///          values  each typed path, a Dynamic for each of those paths, and a map of all others
/// ```
///
/// In version 2 the limits are left out. JSON of version 1 is a column of strings. SharedVariant,
/// and that map, hold each value as a string of its [row form][RowValueWriter].
final class DynamicEncoder {
    static final String SHARED_VARIANT = "SharedVariant";
    static final DataType SHARED_PATHS = DataType.map(DataType.STRING, DataType.STRING);
    static final int JSON_AS_STRING = 1;

    private static final int MOST_TYPES = 254;

    private final DataType type;
    private final BlockLayout layout;
    private final VectorBuilder held;
    private TextBuffer prefix = new TextBuffer();
    private TextBuffer values = new TextBuffer();

    DynamicEncoder(DataType type, BlockLayout layout) {
        this.type = type;
        this.layout = layout;
        held = new VectorBuilder(type, 0);
    }

    void append(BytesVector rows, int count) {
        held.appendFlat(rows, 0, count);
    }

    long byteSize() {
        return held.build().byteSize();
    }

    /// Writes the rows, and forgets them.
    void drainTo(TextBuffer prefixOut, TextBuffer valuesOut) {
        prefix = prefixOut;
        values = valuesOut;
        BytesVector rows = (BytesVector) held.build();
        if (type.base() instanceof DynamicType dynamic) {
            DynamicValues reader = new DynamicValues(layout.zone());
            writeDynamic(
                    dynamic.variants(),
                    rows.size(),
                    row -> rows.isNull(row) ? null : reader.typed(rows, row));
        } else if (layout.jsonAsString()) {
            BinaryText.word(prefix, JSON_AS_STRING, Long.BYTES);
            write(
                    DataType.STRING,
                    new TextExport(type, layout.zone())
                            .apply(rows, Scratch.HEAP)
                            .withValidity(null, Scratch.HEAP));
        } else {
            writeDocuments((DocumentType) type.base(), rows);
        }
        held.truncate(0);
    }

    private void write(DataType own, Vector column) {
        ColumnEncoder encoder = new ColumnEncoder(own, layout);
        encoder.append(column, column.size(), Scratch.HEAP);
        encoder.writeVersions(prefix);
        encoder.drainTo(values);
    }

    /// @param variants none for a Dynamic
    private void writeDynamic(
            List<DataType> variants, int rows, IntFunction<DynamicValues.@Nullable Typed> valueOf) {
        Map<String, VectorBuilder> columns = new TreeMap<>();
        variants.forEach(variant -> columns.put(variant.toString(), new VectorBuilder(variant, 0)));
        Map<DataType, String> names = new HashMap<>();
        @Nullable String[] chosen = new String[rows];
        VectorBuilder shared = new VectorBuilder(DataType.STRING, 0);
        for (int row = 0; row < rows; row++) {
            DynamicValues.Typed value = valueOf.apply(row);
            if (value == null || value.type().kind() == Kind.NOTHING) {
                continue;
            }
            String name =
                    names.computeIfAbsent(
                            value.type(),
                            own ->
                                    variants.isEmpty()
                                            ? layout.written(own).toString()
                                            : variants.get(
                                                            new DynamicType(variants, 0)
                                                                    .placeOf(own))
                                                    .toString());
            if (columns.size() < MOST_TYPES || columns.containsKey(name)) {
                columns.computeIfAbsent(
                                name, _ -> new VectorBuilder(layout.written(value.type()), 0))
                        .appendRow(value.value(), 0);
                chosen[row] = name;
            } else {
                appendShared(value, shared);
                chosen[row] = SHARED_VARIANT;
            }
        }
        if (variants.isEmpty()) {
            writeNames(1, columns.keySet());
            columns.put(SHARED_VARIANT, shared);
        }
        BinaryText.word(prefix, 0, Long.BYTES);
        List<String> order = List.copyOf(columns.keySet());
        for (String name : chosen) {
            values.append(
                    (byte) (name == null ? RowValueWriter.NULL_VARIANT : order.indexOf(name)));
        }
        columns.values().forEach(column -> write(column.type(), column.build()));
    }

    private void writeNames(int version, Set<String> names) {
        BinaryText.word(prefix, version, Long.BYTES);
        BinaryText.count(prefix, names.size());
        BinaryText.count(prefix, names.size());
        names.forEach(name -> BinaryText.string(prefix, name));
    }

    private void appendShared(DynamicValues.Typed value, VectorBuilder out) {
        TextBuffer bytes = new TextBuffer();
        new RowValueWriter(bytes, layout.zone(), false).writeDynamic(DataType.DYNAMIC, value);
        out.appendBytes(bytes.bytes(), 0, bytes.size());
    }

    private void writeDocuments(DocumentType document, BytesVector rows) {
        DocumentFields splitter = new DocumentFields(document, layout.zone());
        List<Map<String, DynamicValues.Typed>> fields =
                IntStream.range(0, rows.size()).mapToObj(row -> splitter.split(rows, row)).toList();
        Map<String, Integer> counts = new TreeMap<>();
        fields.forEach(row -> row.keySet().forEach(path -> counts.merge(path, 1, Integer::sum)));
        Set<String> apart =
                counts.entrySet().stream()
                        .filter(path -> !document.typed().containsKey(path.getKey()))
                        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                        .limit(document.maxPaths())
                        .map(Map.Entry::getKey)
                        .collect(Collectors.toCollection(TreeSet::new));
        writeNames(0, apart);
        document.typed()
                .forEach((path, declared) -> {
                    VectorBuilder column = new VectorBuilder(declared, rows.size());
                    fields.forEach(
                            row -> column.appendRow(requireNonNull(row.get(path)).value(), 0));
                    write(declared, column.build());
                });
        apart.forEach(
                path -> writeDynamic(List.of(), rows.size(), row -> fields.get(row).get(path)));
        VectorBuilder others = new VectorBuilder(SHARED_PATHS, rows.size());
        for (Map<String, DynamicValues.Typed> row : fields) {
            row.forEach((path, value) -> {
                if (!apart.contains(path) && !document.typed().containsKey(path)) {
                    others.child(0).child(0).appendString(path);
                    appendShared(value, others.child(0).child(1));
                    others.child(0).endRow();
                }
            });
            others.endRow();
        }
        write(SHARED_PATHS, others.build());
    }
}
