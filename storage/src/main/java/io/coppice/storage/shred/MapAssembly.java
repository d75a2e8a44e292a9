package io.coppice.storage.shred;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.ShreddedMaps;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Reads the keys of [shredded maps][MapShredder], and puts their values back.
final class MapAssembly extends Assembly implements ShreddedMaps {
    private final DataType type;

    MapAssembly(DataType type, GranuleStreams streams, int @Nullable [] rows, int count) {
        super(streams, rows, count);
        this.type = type;
    }

    @Override
    public ShreddedMaps gather(int[] picked, int size, Scratch scratch) {
        return new MapAssembly(type, streams, among(picked, size, scratch), size);
    }

    @Override
    public @Nullable Vector values(DocumentPath key, Scratch scratch) {
        int stream = streams.stream(key.keys(), ValueForm.OTHER);
        return stream < 0 ? null : streams.values(stream, rows, count, scratch);
    }

    @Override
    public @Nullable Vector remainder(DocumentPath key, Scratch scratch) {
        return streams.rareForms(key.keys()) == 0
                ? null
                : streams.remainder(StreamSet.ALL, rows, count, scratch);
    }

    @Override
    public ListVector whole() {
        return streams.withScratch(scratch -> filled(scratch).copy());
    }

    private ListVector filled(Scratch scratch) {
        ListVector maps = streams.remainder(StreamSet.ALL, rows, count, scratch).asList(scratch);
        int[] offsets = maps.offsets();
        List<Vector> sides = ((TupleVector) maps.elements()).fields();
        BytesVector names = (BytesVector) sides.getFirst();
        // By the number of a key: its stream's values, and the last row that had it, plus 1.
        BytesTable keys = new BytesTable();
        List<@Nullable Vector> apart = new ArrayList<>();
        int[] lastRows = Vectors.zeros(offsets[count], scratch);
        VectorBuilder values =
                new VectorBuilder(type.element().elements().getLast(), offsets[count], scratch);
        for (int row = 0; row < count; row++) {
            for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                int key = keys.add(names.bytes(), names.offsets()[i], names.length(i));
                if (key == apart.size()) {
                    apart.add(
                            values(
                                    new DocumentPath(
                                            List.of(DocumentPath.key(names.get(i))),
                                            DocumentPath.Choice.FIRST),
                                    scratch));
                }
                Vector own = lastRows[key] > row ? null : apart.get(key);
                lastRows[key] = row + 1;
                if (own == null || own.isNull(row)) {
                    values.appendRow(sides.getLast(), i);
                } else {
                    values.appendRow(own, row);
                }
            }
        }
        return new ListVector(
                new TupleVector(List.of(names, values.build()), offsets[count], null),
                offsets,
                count,
                null);
    }
}
