package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.PathBounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Pieces;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.ShreddedMaps;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// `m['key']` for a constant key. Over a part's maps it reads only that key's values, and is
/// bounded by their statistics.
final class MapValue {
    static final String NAME = "_mapValue";

    static final ScalarFunction FUNCTION =
            function(NAME)
                    .is("The value under a constant key.")
                    .takes(Parameter.of("map", ShreddedMaps::suits), Parameter.TEXT.constant())
                    .binds(RuleName.INTERVAL_ARITHMETIC, MapValue::bind);

    /// Which keys a zone's maps may have, by what is known of their paths.
    record HeldKeys(Probe maps) implements Probe {
        @Override
        public boolean mayEqual(Vector values, int row) {
            PathBounds known =
                    values instanceof BytesVector keys
                            ? maps.at(
                                    new DocumentPath(
                                            List.of(DocumentPath.key(keys.get(row))),
                                            DocumentPath.Choice.FIRST))
                            : null;
            return known == null || !known.forms().isEmpty();
        }
    }

    private MapValue() {}

    /// The call, if an array's element is a map's value at the place of a constant key.
    static @Nullable Expression of(CallSite element) {
        return element.argument(0) instanceof Call values
                        && values.name().equals("mapValues")
                        && ShreddedMaps.suits(values.arguments().getFirst().type())
                        && element.argument(1) instanceof Call place
                        && place.name().equals("indexOf")
                        && place.arguments().getFirst() instanceof Call keys
                        && keys.name().equals("mapKeys")
                        && keys.arguments().equals(values.arguments())
                        && place.arguments().getLast() instanceof Literal key
                        && !key.isNull()
                        && key.type().bare().equals(DataType.STRING)
                ? element.call(NAME, values.arguments().getFirst(), key)
                : null;
    }

    private static Expression bind(CallSite call) {
        DataType type = call.type(0).element().elements().getLast().withLowCardinality(false);
        Literal key = requireNonNull(call.constant(1));
        DocumentPath path =
                new DocumentPath(
                        List.of(DocumentPath.key(key.bytesValue())), DocumentPath.Choice.FIRST);
        Vector absent = Vectors.defaults(type, 1, Scratch.HEAP).flat(Scratch.HEAP);
        return call.returns(type)
                .costs(8)
                .computes((arguments, rows, scratch) -> {
                    ShreddedMaps maps = ShreddedMaps.of(arguments[0]);
                    if (maps == null) {
                        return search(
                                type, arguments[0].asList(scratch), key.bytesValue(), scratch);
                    }
                    Vector apart = maps.values(path, scratch);
                    if (apart != null && apart.nullCount() == 0) {
                        return apart;
                    }
                    Vector remainder = maps.remainder(path, scratch);
                    Vector others =
                            remainder == null
                                    ? null
                                    : search(
                                            type,
                                            remainder.asList(scratch),
                                            key.bytesValue(),
                                            scratch);
                    if (apart == null) {
                        return others == null ? Vectors.repeat(absent, rows, scratch) : others;
                    }
                    Pieces pieces = new Pieces(type, rows, absent, scratch);
                    if (others != null) {
                        pieces.add(Vectors.sequence(0, rows, scratch), others);
                    }
                    int[] places = scratch.ints(rows + Long.SIZE);
                    int count = Bits.positions(requireNonNull(apart.validity()), rows, places);
                    pieces.add(
                            places,
                            apart.gather(places, count, scratch).withValidity(null, scratch));
                    return pieces.build();
                })
                .bounds(arguments ->
                        bounds(
                                type,
                                path,
                                arguments[0],
                                arguments[1],
                                Ranges.exactly(type, absent)));
    }

    private static Vector search(DataType type, ListVector maps, byte[] key, Scratch scratch) {
        List<Vector> sides = ((TupleVector) maps.elements()).fields();
        BytesVector keys = (BytesVector) sides.getFirst();
        int[] starts = keys.offsets();
        int[] offsets = maps.offsets();
        VectorBuilder values = new VectorBuilder(type, maps.size(), scratch);
        for (int row = 0; row < maps.size(); row++) {
            int entry = offsets[row];
            while (entry < offsets[row + 1]
                    && (starts[entry + 1] - starts[entry] != key.length
                            || !Arrays.equals(
                                    keys.bytes(),
                                    starts[entry],
                                    starts[entry + 1],
                                    key,
                                    0,
                                    key.length))) {
                entry++;
            }
            if (entry < offsets[row + 1]) {
                values.appendRow(sides.getLast(), entry);
            } else {
                values.appendDefault();
            }
        }
        return values.build();
    }

    private static Bounds bounds(
            DataType type, DocumentPath path, Bounds maps, Bounds key, Bounds absent) {
        Probe probe = maps.probe();
        PathBounds known = probe == null ? null : probe.at(path);
        Bounds apart =
                known == null
                        ? null
                        : known.forms().getOrDefault(ValueForm.OTHER, Bounds.of(Range.NONE, false));
        if (known != null && apart != null && !(apart.range() instanceof Range.Any)) {
            return known.mayBeAbsent() ? Lattice.union(type, apart, absent) : apart;
        }
        Bounds entries = ElementBounds.of(maps);
        if (entries != null && entries.range() instanceof Range.Tuples(List<Bounds> sides)) {
            boolean mayHaveKey =
                    ElementBounds.mayHold(
                            DataType.STRING,
                            Bounds.of(new Range.Lists(0, 1, sides.getFirst()), false),
                            key);
            return mayHaveKey ? Lattice.union(type, sides.getLast(), absent) : absent;
        }
        return entries != null && entries.range() instanceof Range.None
                ? absent
                : Bounds.unknown(type);
    }
}
