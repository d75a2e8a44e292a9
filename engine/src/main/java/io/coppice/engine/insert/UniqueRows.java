package io.coppice.engine.insert;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.key.FoundRows;
import io.coppice.storage.part.KeyBatch;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Keeps a unique key unique, for one statement whose transaction holds the table's MARK lock.
final class UniqueRows {
    private final Transaction transaction;
    private final TableVersion before;
    private final TableSchema schema;
    private final Conflicts conflicts;
    private final Scratch scratch = new Scratch();

    UniqueRows(Transaction transaction, long tableId, Conflicts conflicts) {
        this.transaction = transaction;
        this.before = transaction.table(tableId);
        this.schema = before.schema();
        this.conflicts = conflicts;
    }

    /// The rows to write for some new ones. It marks those that they replace.
    Batch admit(Batch rows) {
        Batch admitted = admit(rows, conflicts);
        scratch.release(0);
        return admitted;
    }

    private Batch admit(Batch rows, Conflicts policy) {
        KeyBatch keys = new KeyBatch(schema, KeyBatch.keyColumns(schema, rows), scratch);
        FoundRows existing = new FoundRows(transaction.table(before.id()), keys, scratch);
        int[] first = keys.firstEqual();
        int[] fresh = new int[rows.rows()];
        int count = 0;
        for (int row = 0; row < rows.rows(); row++) {
            boolean found = existing.has(row);
            if (!found && first[row] == row) {
                fresh[count++] = row;
            } else if (policy instanceof Conflicts.Refuse) {
                throw violation(
                        keys,
                        row,
                        " is a duplicate: the PRIMARY KEY is unique. To replace or to keep the old row, add ON CONFLICT DO UPDATE or DO NOTHING");
            } else if (policy instanceof Conflicts.Update
                    && (first[row] != row
                            || before.part(existing.part(row).entry().id()) == null)) {
                throw violation(
                        keys,
                        row,
                        " is a duplicate within the statement, and ON CONFLICT DO UPDATE cannot change a row a second time. Keep one row for each key");
            }
        }
        if (count == rows.rows()) {
            return rows;
        }
        Batch added = rows.gather(fresh, count, Scratch.HEAP);
        if (!(policy instanceof Conflicts.Update update)) {
            return added;
        }
        BatchBuilder all = new BatchBuilder(schema.types(), rows.rows());
        all.append(updated(update, rows, existing), scratch);
        all.append(added, scratch);
        return all.rows() == 0 || Collections.disjoint(update.values().keySet(), schema.uniqueKey())
                ? all.build()
                : admit(all.build(), new Conflicts.Refuse());
    }

    private Batch updated(Conflicts.Update update, Batch rows, FoundRows existing) {
        int[] found = existing.found();
        if (update.where() != null) {
            Vector verdicts =
                    evaluate(List.of(update.where()), update, rows, existing, found).column(0);
            int[] passing = new int[found.length + Long.SIZE];
            int count = Bits.positions(Vectors.trueRows(verdicts, scratch), found.length, passing);
            for (int i = 0; i < count; i++) {
                found[i] = found[passing[i]];
            }
            found = Arrays.copyOf(found, count);
        }
        Batch updated =
                evaluate(
                        schema.columns().stream()
                                .map(column -> update.values().getOrDefault(column, column))
                                .toList(),
                        update,
                        rows,
                        existing,
                        found);
        existing.mark(transaction, found);
        return updated;
    }

    /// Only the old values that the expressions reach are read, and the key's are known anyway.
    private Batch evaluate(
            List<Expression> expressions,
            Conflicts.Update update,
            Batch rows,
            FoundRows existing,
            int[] found) {
        List<Column> columns = schema.columns();
        Map<Integer, Vector> inputs = new HashMap<>();
        return new Evaluator(
                        expressions,
                        Stream.concat(columns.stream(), update.excluded().stream()).toList())
                .evaluate(
                        index ->
                                inputs.computeIfAbsent(
                                        index,
                                        _ ->
                                                index >= columns.size()
                                                                || (schema.uniqueKey()
                                                                                .contains(
                                                                                        columns.get(
                                                                                                index))
                                                                        && !columns.get(index)
                                                                                .type()
                                                                                .isFloat())
                                                        ? rows.column(index % columns.size())
                                                                .gather(
                                                                        found,
                                                                        found.length,
                                                                        scratch)
                                                        : existing.read(columns.get(index), found)),
                        found.length,
                        scratch);
    }

    private CoppiceException violation(KeyBatch keys, int row, String what) {
        List<Column> key = schema.uniqueKey();
        String values =
                IntStream.range(0, key.size())
                        .mapToObj(i ->
                                ValueWriter.of(key.get(i).type(), ZoneOffset.UTC)
                                        .show(keys.values().column(i), row))
                        .collect(Collectors.joining(", "));
        return new CoppiceException(
                ErrorCode.VIOLATED_CONSTRAINT,
                "The key ("
                        + key.stream().map(Column::name).collect(Collectors.joining(", "))
                        + ") = ("
                        + values
                        + ") of "
                        + before.definition().qualifiedName()
                        + what);
    }
}
