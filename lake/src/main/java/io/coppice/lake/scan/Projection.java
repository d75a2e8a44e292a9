package io.coppice.lake.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/// Makes the values of a table's field from those of a file's, which may be of an older schema.
sealed interface Projection {
    Vector apply(Vector stored, Scratch scratch);

    Bounds bounds(Bounds stored);

    /// The same values in the same lane.
    record Same() implements Projection {
        @Override
        public Vector apply(Vector stored, Scratch scratch) {
            return stored;
        }

        @Override
        public Bounds bounds(Bounds stored) {
            return stored;
        }
    }

    /// Values that are converted in a way that keeps their order.
    record Promoted(DataType type, BiFunction<Vector, Scratch, Vector> conversion)
            implements Projection {
        @Override
        public Vector apply(Vector stored, Scratch scratch) {
            return conversion
                    .apply(stored.flat(scratch), scratch)
                    .withValidity(stored.validity(), scratch);
        }

        @Override
        public Bounds bounds(Bounds stored) {
            try {
                return Bounds.of(
                        stored.range() instanceof Range.Longs(long min, long max)
                                ? Ranges.hull(
                                        type,
                                        conversion.apply(LongVector.of(min, max), Scratch.HEAP))
                                : stored.range() instanceof Range.None ? Range.NONE : Range.ANY,
                        stored.mayBeNull());
            } catch (CoppiceException _) {
                return Bounds.unknown(type);
            }
        }
    }

    /// A field that the file declares optional, and the table does not.
    record Required(Projection value, Supplier<CoppiceException> violation) implements Projection {
        @Override
        public Vector apply(Vector stored, Scratch scratch) {
            if (stored.nullCount() > 0) {
                throw violation.get();
            }
            return value.apply(stored, scratch).withValidity(null, scratch);
        }

        @Override
        public Bounds bounds(Bounds stored) {
            return value.bounds(stored);
        }
    }

    /// A list or a map.
    record Elements(DataType elementType, Projection element) implements Projection {
        @Override
        public Vector apply(Vector stored, Scratch scratch) {
            ListVector list = stored.asList(scratch);
            return new ListVector(
                    element.apply(list.elements(), scratch).flat(scratch),
                    list.offsets(),
                    list.size(),
                    list.validity());
        }

        @Override
        public Bounds bounds(Bounds stored) {
            return stored.range() instanceof Range.Lists lists && lists.elements() != null
                    ? Bounds.of(
                            lists.withElements(
                                    MetadataBounds.fitted(
                                            elementType, element.bounds(lists.elements()))),
                            stored.mayBeNull())
                    : Bounds.of(Range.ANY, stored.mayBeNull());
        }
    }

    record Struct(List<Member> members) implements Projection {
        @Override
        public Vector apply(Vector stored, Scratch scratch) {
            TupleVector tuple = stored.asTuple(scratch);
            return new TupleVector(
                    members.stream()
                            .map(member ->
                                    member.values(tuple.fields()::get, tuple.size(), scratch)
                                            .flat(scratch))
                            .toList(),
                    tuple.size(),
                    tuple.validity());
        }

        @Override
        public Bounds bounds(Bounds stored) {
            return Bounds.of(
                    stored.range() instanceof Range.Tuples(List<Bounds> fields)
                            ? new Range.Tuples(
                                    members.stream()
                                            .map(member -> member.bounds(fields::get))
                                            .toList())
                            : Range.ANY,
                    stored.mayBeNull());
        }
    }

    /// A column, or a field of a struct. It takes the file's fields of the same level, by their
    /// place.
    sealed interface Member {
        Vector values(IntFunction<Vector> stored, int rows, Scratch scratch);

        Bounds bounds(IntFunction<Bounds> stored);
    }

    record Stored(DataType type, int place, Projection projection) implements Member {
        @Override
        public Vector values(IntFunction<Vector> stored, int rows, Scratch scratch) {
            return projection.apply(stored.apply(place), scratch);
        }

        @Override
        public Bounds bounds(IntFunction<Bounds> stored) {
            return MetadataBounds.fitted(type, projection.bounds(stored.apply(place)));
        }
    }

    /// One that has the same value in the whole file.
    record Constant(DataType type, Vector value) implements Member {
        @Override
        public Vector values(IntFunction<Vector> stored, int rows, Scratch scratch) {
            return Vectors.repeat(value, rows, scratch);
        }

        @Override
        public Bounds bounds(IntFunction<Bounds> stored) {
            return Ranges.exactly(type, value);
        }
    }
}
