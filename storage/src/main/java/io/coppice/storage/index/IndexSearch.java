package io.coppice.storage.index;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.storage.statistics.ZoneTree;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// One scan's questions to one part's index, for one thread at a time. Each is looked up once, for
/// all granules. After that, the answer for any zone is a test of some bits.
public final class IndexSearch {
    private final IndexFile file;
    private final KeyScheme scheme;
    private final Runnable onDenial;
    private final Map<Long, BitSet> byKey = new HashMap<>();
    private final Map<Text, BitSet> byText = new HashMap<>();

    // An IN list asks about the rows of one vector, for zone after zone.
    private @Nullable Vector list;
    private @Nullable BitSet[] byRow = new BitSet[0];

    private record Text(ByteBuffer bytes, boolean startsToken, boolean endsToken) {}

    /// @param onDenial runs whenever the index may have ruled a zone out
    public IndexSearch(IndexFile file, Runnable onDenial) {
        this.file = file;
        this.scheme = file.index().kind().scheme;
        this.onDenial = onDenial;
    }

    /// What the index knows of a zone of the part's [ZoneTree].
    public @Nullable Bounds bounds(int level, int zone) {
        if (scheme instanceof NoKeys) {
            onDenial.run();
            return file.bounds(level, zone);
        }
        return new Bounds(
                true,
                Range.ANY,
                null,
                new Granules(
                        ZoneTree.firstLeaf(level, zone, Integer.MAX_VALUE),
                        ZoneTree.firstLeaf(level, zone + 1, Integer.MAX_VALUE)));
    }

    private BitSet holding(Vector values, int row) {
        if (values.size() == 1) {
            return lookUp(values, row);
        }
        @SuppressWarnings("ReferenceEquality")
        boolean known = list == values;
        if (!known) {
            list = values;
            byRow = new BitSet[values.size()];
        }
        BitSet granules = byRow[row];
        if (granules == null) {
            granules = lookUp(values, row);
            byRow[row] = granules;
        }
        return granules;
    }

    private BitSet lookUp(Vector values, int row) {
        return scheme instanceof TextKeys && values instanceof BytesVector strings
                ? containing(strings.get(row), true, true)
                : byKey.computeIfAbsent(
                        ValueKeys.key(values, row),
                        _ -> file.granules(scheme.ofValue(values, row)));
    }

    private BitSet containing(byte[] text, boolean startsToken, boolean endsToken) {
        return byText.computeIfAbsent(
                new Text(ByteBuffer.wrap(text), startsToken, endsToken),
                _ -> file.granules(scheme.ofText(text, startsToken, endsToken)));
    }

    private final class Granules implements Probe {
        private final int first;
        private final int end;

        Granules(int first, int end) {
            this.first = first;
            this.end = end;
        }

        @Override
        public boolean mayEqual(Vector values, int row) {
            return values.isNull(row)
                    || values instanceof ListVector
                    || values instanceof TupleVector
                    || meets(holding(values, row));
        }

        @Override
        public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
            return meets(containing(text, startsToken, endsToken));
        }

        @Override
        public @Nullable Probe lowered() {
            return scheme instanceof TextKeys ? new Lowered(this) : null;
        }

        private boolean meets(BitSet granules) {
            int next = granules.nextSetBit(first);
            if (next < 0 || next >= end) {
                onDenial.run();
                return false;
            }
            return true;
        }
    }

    /// The index holds the keys of the lowered strings too, but not of those lowered again.
    private record Lowered(Probe index) implements Probe {
        @Override
        public boolean mayEqual(Vector values, int row) {
            return index.mayEqual(values, row);
        }

        @Override
        public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
            return index.mayContain(text, startsToken, endsToken);
        }
    }
}
