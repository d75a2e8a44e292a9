package io.coppice.storage.part;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.index.IndexHashes;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.StatisticsBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Some values of a table's unique key, and where each has been found so far. One thread uses it.
public final class KeyBatch {
    public static final int ABSENT = -1;

    /// A stored hash keeps this many bits: enough to make a false match rare, and it is checked
    /// anyway.
    private static final int HASH_BITS = 40;

    private final Batch values;
    private final List<SortOrder> orders;
    private final boolean exact;
    private final Scratch scratch;
    private final int[] parts;
    private final int[] numbers;
    private int missing;

    /// The keys by rising code, and those codes.
    final int[] byCode;

    final long[] codes;

    private final @Nullable Vector[] lows;
    private final @Nullable Vector[] highs;

    /// @param keys the key's columns, of their own types; at least one row
    public KeyBatch(TableSchema schema, Batch keys, Scratch scratch) {
        this.values = comparable(keys.flat(scratch), scratch);
        this.orders =
                schema.uniqueKey().stream()
                        .map(column -> SortOrder.ascending(column.type()))
                        .toList();
        this.exact = isExact(schema);
        this.scratch = scratch;
        missing = keys.rows();
        parts = new int[missing];
        numbers = new int[missing];
        Arrays.fill(parts, ABSENT);
        LongVector unsorted = new LongVector(codes(schema, values, scratch), missing);
        byCode =
                Sorter.sort(
                        List.of(SortOrder.ascending(DataType.INT64)),
                        List.of(unsorted),
                        missing,
                        scratch);
        codes = unsorted.gather(byCode, missing, scratch).values();
        lows = new Vector[orders.size()];
        highs = new Vector[orders.size()];
        for (int i = 0; i < orders.size(); i++) {
            DataType type = orders.get(i).type();
            if (!type.nullable() && !type.isFloat()) {
                Statistics range = StatisticsBuilder.of(type, values.column(i));
                lows[i] = range.end(0, false);
                highs[i] = range.end(0, true);
            }
        }
    }

    /// The key's columns in some rows that have all stored columns, such that equal keys have equal
    /// bits.
    public static Batch keyColumns(
            TableSchema schema, Batch rows, int[] picked, int count, Scratch scratch) {
        return comparable(
                keyColumns(schema, rows).gather(picked, count, scratch).flat(scratch), scratch);
    }

    /// The key's columns in some rows that have all the table's columns.
    public static Batch keyColumns(TableSchema schema, Batch rows) {
        return new Batch(
                schema.uniqueKey().stream()
                        .map(column -> rows.column(schema.columns().indexOf(column)))
                        .toList(),
                rows.rows());
    }

    private static Batch comparable(Batch keys, Scratch scratch) {
        List<Vector> columns = new ArrayList<>(keys.columns());
        for (int c = 0; c < columns.size(); c++) {
            if (columns.get(c) instanceof DoubleVector floats) {
                double[] unsignedZeros = scratch.doubles(keys.rows());
                for (int i = 0; i < keys.rows(); i++) {
                    unsignedZeros[i] = floats.values()[i] + 0.0;
                }
                columns.set(c, new DoubleVector(unsignedZeros, keys.rows(), floats.validity()));
            }
        }
        return new Batch(columns, keys.rows());
    }

    private static boolean isExact(TableSchema schema) {
        DataType first = schema.uniqueKey().getFirst().type();
        return schema.uniqueKey().size() == 1 && first.lane() == Lane.LONG && !first.nullable();
    }

    /// What a key index holds for each key: a lone integer itself, and else a hash.
    static long[] codes(TableSchema schema, Batch keys, Scratch scratch) {
        if (isExact(schema)) {
            return keys.column(0).longs(scratch);
        }
        long[] hashes = IndexHashes.ofRows(keys.columns(), keys.rows(), scratch);
        for (int i = 0; i < keys.rows(); i++) {
            hashes[i] >>>= Long.SIZE - HASH_BITS;
        }
        return hashes;
    }

    public int size() {
        return values.rows();
    }

    /// The keys, flat, such that equal ones have equal bits.
    public Batch values() {
        return values;
    }

    /// How many keys have not been found.
    public int missing() {
        return missing;
    }

    /// The place, among its table's parts, of the one that holds a key, or [#ABSENT].
    public int part(int key) {
        return parts[key];
    }

    public int number(int key) {
        return numbers[key];
    }

    /// For each key, the first of this batch that equals it.
    public int[] firstEqual() {
        int[] first = new int[size()];
        for (int start = 0, end = 0; start < size(); start = end) {
            for (; end < size() && codes[end] == codes[start]; end++) {
                int other = start;
                while (!exact
                        && other < end
                        && !matches(byCode[end], values.columns(), byCode[other])) {
                    other++;
                }
                first[byCode[end]] = byCode[other];
            }
        }
        return first;
    }

    boolean exact() {
        return exact;
    }

    Scratch scratch() {
        return scratch;
    }

    void found(int key, int part, int number) {
        missing -= parts[key] == ABSENT ? 1 : 0;
        parts[key] = part;
        numbers[key] = number;
    }

    boolean matches(int key, List<Vector> stored, int row) {
        return SortOrder.compare(orders, values.columns(), key, stored, row) == 0;
    }

    /// Whether the keys' range meets the part's, in every column.
    boolean mayBeIn(Part part, TableSchema table) {
        for (int i = 0; i < orders.size(); i++) {
            Statistics held = part.statistics(table.uniqueKey().get(i).id(), table);
            if (isAbove(orders.get(i), lows[i], held.end(0, true))
                    || isAbove(orders.get(i), held.end(0, false), highs[i])) {
                return false;
            }
        }
        return true;
    }

    private static boolean isAbove(SortOrder order, @Nullable Vector a, @Nullable Vector b) {
        return a != null && b != null && order.compare(a, 0, b, 0) > 0;
    }
}
