package io.coppice.engine.sort;

import static java.util.Objects.requireNonNull;

import io.coppice.core.sort.ParallelSorter;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.buffer.RowPiece;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A key of coded strings, replaced by each string's place among them all. The strings are then
/// sorted once, and the rows as integers.
final class RankedStrings {
    private static final int FEWEST_ROWS_PER_ENTRY = 4;

    private final IdentityHashMap<Vector, Vector> ranks = new IdentityHashMap<>();
    private final Vector distinct;

    private RankedStrings(List<Vector> dictionaries, Tasks tasks) {
        VectorBuilder joined = new VectorBuilder(DataType.STRING, 0);
        dictionaries.forEach(dictionary -> joined.appendFlat(dictionary, 0, dictionary.size()));
        Vector entries = joined.build();
        int[] order =
                ParallelSorter.sort(
                        List.of(SortOrder.ascending(DataType.STRING)),
                        List.of(entries),
                        entries.size(),
                        tasks);
        Vector sorted = entries.gather(order, entries.size(), Scratch.HEAP);
        long[] places = new long[entries.size()];
        int[] firsts = new int[entries.size()];
        int count = 0;
        for (int i = 0; i < places.length; i++) {
            if (i == 0 || RowOrder.compare(DataType.STRING, sorted, i - 1, sorted, i) != 0) {
                firsts[count++] = i;
            }
            places[order[i]] = count - 1L;
        }
        distinct = sorted.gather(firsts, count, Scratch.HEAP);
        int start = 0;
        for (Vector dictionary : dictionaries) {
            ranks.put(
                    dictionary,
                    LongVector.of(Arrays.copyOfRange(places, start, start + dictionary.size())));
            start += dictionary.size();
        }
    }

    /// The ranks of a column, if every piece has it coded, and the dictionaries are small beside
    /// the rows.
    static @Nullable RankedStrings of(List<RowPiece> pieces, int column, Tasks tasks) {
        Set<Vector> dictionaries = Collections.newSetFromMap(new IdentityHashMap<>());
        long entries = 0;
        long bytes = 0;
        for (RowPiece piece : pieces) {
            if (!(piece instanceof RowPiece.InMemory held
                    && held.batch().column(column) instanceof DictionaryVector coded)) {
                return null;
            }
            if (dictionaries.add(coded.dictionary())) {
                entries += coded.dictionary().size();
                bytes += coded.dictionary().byteSize();
            }
        }
        return entries == 0
                        || entries > RowPiece.rows(pieces) / FEWEST_ROWS_PER_ENTRY
                        || bytes > RowPiece.bytes(pieces) / 2
                ? null
                : new RankedStrings(List.copyOf(dictionaries), tasks);
    }

    /// The column of one of the pieces, as ranks.
    Vector toRanks(Vector strings) {
        DictionaryVector coded = (DictionaryVector) strings;
        return new DictionaryVector(
                requireNonNull(ranks.get(coded.dictionary())),
                true,
                coded.codes(),
                coded.size(),
                coded.validity());
    }

    Vector toStrings(Vector ranked, Scratch scratch) {
        long[] places = ranked.longs(scratch);
        int[] codes = scratch.ints(ranked.size());
        for (int i = 0; i < ranked.size(); i++) {
            codes[i] = ranked.isNull(i) ? 0 : (int) places[i];
        }
        return new DictionaryVector(distinct, true, codes, ranked.size(), ranked.validity());
    }
}
