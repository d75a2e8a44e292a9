package io.coppice.capture.mirror;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.value.Document;
import io.coppice.capture.value.SourceType;
import io.coppice.capture.value.TextForm;
import io.coppice.capture.value.ValueCodec;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/// Gives a table of format version 1 or 2 the types of today. Those versions held `numeric`,
/// `interval` and their like as text, and had no place for infinite times.
///
/// It needs nothing from the source. What only that knows, such as a collation, comes with the next
/// description, and changes no stored value.
public record Retyping(Writes writes, StoredTables stored, FollowedTable table) {
    private static final int NOT_HELD = ColumnLayout.Own.NOT_HELD.id();

    public static boolean isDue(FollowedTable table) {
        return table.stored().layout().columns().stream()
                .anyMatch(held -> held.type().own() == null);
    }

    /// Gives the table as it is afterwards.
    ///
    /// @param time from which its rows are unknown, if they have to be copied again
    public FollowedTable run(long time) {
        ColumnLayout before = table.stored().layout();
        List<ColumnLayout.Held> columns = new ArrayList<>();
        FollowedTable result = table;
        boolean rewrites =
                Versions.haveValuesNotHeld(
                        Versions.all(writes.transaction().snapshot(), table.stored()));
        for (ColumnLayout.Held held : before.columns()) {
            SourceType wanted = wanted(held);
            boolean parsed = wanted.single().kind() == Kind.PROVIDED;
            if (parsed && !reads(held, wanted)) {
                wanted = wanted.asText();
                result =
                        held.hasEnded()
                                ? result
                                : result.lostAt(
                                        time, "the column " + held.name() + " has a new type");
            }
            rewrites |= parsed;
            columns.add(held.typed(wanted));
        }
        ColumnLayout after = before.retyped(columns, table.choice().computedOf(table.source()));
        if (!rewrites) {
            return stored.relabel(result, after);
        }
        Map<String, Long> counts = new TreeMap<>();
        FollowedTable rewritten =
                stored.rewrite(result, after, rows -> convert(rows, after, counts));
        return rewritten.withNotHeld(counts);
    }

    /// A column that has ended was never described by more than its form.
    private SourceType wanted(ColumnLayout.Held held) {
        SourceType old = held.type();
        SourceType described =
                table.source().column(held.number()).map(SourceTable.Attribute::type).orElse(null);
        boolean same =
                described != null
                        && described.array() == old.array()
                        && described.precision() == old.precision()
                        && described.scale() == old.scale()
                        && (described.form() == TextForm.OTHER ? TextForm.TEXT : described.form())
                                == old.form();
        String own =
                old.form() == TextForm.BYTES
                        ? "bytea"
                        : old.form() == TextForm.NUMERIC && old.precision() == 0 ? "numeric" : "";
        return same
                ? requireNonNull(described)
                : new SourceType(old.form(), old.precision(), old.scale(), old.array(), own);
    }

    /// Whether every stored text is a value of a type. It is not if the source prints money in
    /// another currency than dollars, or if the column was text on the source before.
    private boolean reads(ColumnLayout.Held held, SourceType type) {
        TableVersion versions = Versions.all(writes.transaction().snapshot(), table.stored());
        AtomicBoolean all = new AtomicBoolean(true);
        Scans.forEach(
                versions,
                List.of(Scans.column(versions, held.id())),
                List.of(),
                (_, rows) -> parse(rows.column(held.id()), type, Map.of(), _ -> all.set(false)));
        return all.get();
    }

    private StoredRows convert(StoredRows rows, ColumnLayout layout, Map<String, Long> counts) {
        BytesVector kept = (BytesVector) rows.column(NOT_HELD);
        long[] times = ((LongVector) rows.column(ColumnLayout.Own.VALID_FROM.id())).values();
        Map<Integer, Document> texts = new HashMap<>();
        IntStream.range(0, rows.size())
                .filter(row -> !kept.isNull(row))
                .forEach(row -> texts.put(row, Document.parse(kept.string(row))));
        StoredRows converted = rows;
        for (ColumnLayout.Held held : layout.columns()) {
            // Of two columns with one name, the text is the value of that which the version began
            // with.
            Map<Integer, String> own = new HashMap<>();
            texts.forEach((row, all) -> {
                String text = all.optionalText(held.nameAt(times[row]));
                if (text != null && held.life().overlaps(times[row], times[row])) {
                    own.put(row, text);
                }
            });
            if (!own.isEmpty() || held.type().single().kind() == Kind.PROVIDED) {
                Set<Integer> taken = new HashSet<>(own.keySet());
                converted =
                        converted.with(
                                held.id(),
                                parse(rows.column(held.id()), held.type(), own, taken::remove));
                taken.forEach(row ->
                        requireNonNull(texts.get(row)).names().remove(held.nameAt(times[row])));
            }
        }
        VectorBuilder left = new VectorBuilder(DataType.JSON.withNullable(true), rows.size());
        for (int row = 0; row < rows.size(); row++) {
            Document rest = texts.get(row);
            if (rest == null || rest.names().isEmpty()) {
                left.appendNull();
                continue;
            }
            left.appendString(rest.toString());
            if (rows.column(ColumnLayout.Own.VALID_TO.id()).isNull(row)) {
                rest.names().forEach(name -> counts.merge(name, 1L, Long::sum));
            }
        }
        return converted.with(NOT_HELD, left.build());
    }

    /// A column's values in a type, by way of their text.
    ///
    /// @param given by row, the text of values that were not held
    /// @param refused is told the rows that become NULL
    private static Vector parse(
            Vector old, SourceType type, Map<Integer, String> given, IntConsumer refused) {
        ValueCodec printer =
                new ValueCodec(type.single().kind() == Kind.PROVIDED ? type.asText() : type);
        ValueCodec reader = new ValueCodec(type);
        VectorBuilder values = new VectorBuilder(type.held(), old.size());
        TextBuffer text = new TextBuffer();
        for (int row = 0; row < old.size(); row++) {
            text.clear();
            if (!old.isNull(row)) {
                printer.print(old, row, text);
            } else if (!given.isEmpty() && given.containsKey(row)) {
                text.append(given.get(row));
            } else {
                values.appendNull();
                continue;
            }
            if (!reader.read(text.bytes(), 0, text.size(), values)) {
                values.appendNull();
                refused.accept(row);
            }
        }
        return values.build();
    }
}
