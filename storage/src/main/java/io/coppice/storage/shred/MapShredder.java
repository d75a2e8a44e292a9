package io.coppice.storage.shred;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/// Takes maps apart. The remainder has all keys in their order, and the type's zero in the place of
/// each value that a stream has taken. A stream takes only the first value of its key in a row, and
/// no NULL.
final class MapShredder extends Shredder {
    private final DataType valueType;
    private final BytesTable keys = new BytesTable();

    MapShredder(DataType type) {
        super(MOST_STREAMS);
        valueType = type.element().elements().getLast();
    }

    @Override
    void survey(Vector values, int row, Consumer<PathKey> found) {
        ListVector maps = (ListVector) values;
        BytesVector names = (BytesVector) ((TupleVector) maps.elements()).fields().getFirst();
        for (int i = maps.offsets()[row]; i < maps.offsets()[row + 1]; i++) {
            found.accept(new PathKey(List.of(DocumentPath.key(names.get(i))), ValueForm.OTHER));
        }
    }

    @Override
    DataType add(PathKey path, int stream) {
        String key = path.keys().getFirst();
        keys.add(key.getBytes(ISO_8859_1), 0, key.length());
        return valueType.bare();
    }

    @Override
    public Shreds shred(Vector column) {
        ListVector maps = (ListVector) column;
        int[] offsets = maps.offsets();
        int total = offsets[maps.size()];
        List<Vector> sides = ((TupleVector) maps.elements()).fields();
        BytesVector names = (BytesVector) sides.getFirst().slice(0, total, Scratch.HEAP).copy();
        Vector values = sides.getLast();
        int[] streams = new int[total];
        keys.findAll(names, streams, Scratch.HEAP);
        Shreds shreds = new Shreds(maps.size(), types);
        VectorBuilder left = new VectorBuilder(valueType, total);
        int[] lastRows = new int[types.size()];
        for (int row = 0; row < maps.size(); row++) {
            for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                int stream = streams[i];
                if (stream >= 0
                        && lastRows[stream] <= row
                        && !values.isNull(i)
                        && !maps.isNull(row)) {
                    shreds.at(stream, row).appendRow(values, i);
                    left.appendZero();
                } else {
                    shreds.rare()
                            .add(
                                    RarePaths.hash(
                                            RarePaths.ROOT,
                                            names.bytes(),
                                            names.offsets()[i],
                                            names.offsets()[i + 1]),
                                    ValueForm.OTHER);
                    left.appendRow(values, i);
                }
                if (stream >= 0) {
                    lastRows[stream] = row + 1;
                }
            }
        }
        long[] validity = maps.validity();
        return shreds.leaving(
                new ListVector(
                        new TupleVector(List.of(names, left.build()), total, null),
                        Arrays.copyOf(offsets, maps.size() + 1),
                        maps.size(),
                        validity == null ? null : Bits.copy(validity, maps.size(), Scratch.HEAP)));
    }
}
