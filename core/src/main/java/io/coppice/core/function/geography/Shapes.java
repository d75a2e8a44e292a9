package io.coppice.core.function.geography;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Polygon;

/// Shapes as tuples and arrays. A ring is an array of points, a polygon its outer ring and then its
/// holes, and a multipolygon an array of those.
public final class Shapes {
    public static final DataType POINT =
            DataType.tuple(List.of(DataType.FLOAT64, DataType.FLOAT64));
    public static final DataType RING = DataType.array(POINT);
    public static final DataType POLYGON = DataType.array(RING);
    public static final DataType MULTI_POLYGON = DataType.array(POLYGON);

    private Shapes() {}

    /// 0 for a point, up to 3 for a multipolygon. It is negative for what is no shape.
    static int depth(DataType type) {
        if (type.kind() == Kind.ARRAY) {
            int inner = type.element().nullable() ? -1 : depth(type.element());
            return inner < 0 || inner == 3 ? -1 : inner + 1;
        }
        return type.kind() == Kind.TUPLE
                        && type.elements().size() == 2
                        && type.elements().stream()
                                .allMatch(side -> side.isNumber() && !side.nullable())
                ? 0
                : -1;
    }

    static DataType ofDepth(int depth) {
        return List.of(POINT, RING, POLYGON, MULTI_POLYGON).get(depth);
    }

    static void appendPoint(double first, double second, VectorBuilder out) {
        out.child(0).appendDouble(first);
        out.child(1).appendDouble(second);
        out.endRow();
    }

    /// Reads and writes shapes as JTS's geometries. Loading this class loads that library.
    static final class Geometries {
        private static final GeometryFactory FACTORY = new GeometryFactory();

        private Geometries() {}

        /// @throws IllegalArgumentException if a coordinate is not finite
        static Geometry read(Vector shapes, int row, int depth) {
            if (depth == 0) {
                return FACTORY.createPoint(point(shapes, row));
            }
            if (depth == 1) {
                return FACTORY.createPolygon(ring(shapes, row));
            }
            Vector parts = ((ListVector) shapes).elements();
            if (depth == 3) {
                return FACTORY.createMultiPolygon(
                        places(shapes, row)
                                .mapToObj(i -> (Polygon) read(parts, i, 2))
                                .toArray(Polygon[]::new));
            }
            LinearRing[] rings =
                    places(shapes, row).mapToObj(i -> ring(parts, i)).toArray(LinearRing[]::new);
            return rings.length == 0
                    ? FACTORY.createPolygon()
                    : FACTORY.createPolygon(rings[0], Arrays.copyOfRange(rings, 1, rings.length));
        }

        private static IntStream places(Vector lists, int row) {
            int[] offsets = ((ListVector) lists).offsets();
            return IntStream.range(offsets[row], offsets[row + 1]);
        }

        private static Coordinate point(Vector points, int row) {
            List<Vector> sides = ((TupleVector) points).fields();
            Coordinate point =
                    new Coordinate(
                            ((DoubleVector) sides.get(0)).values()[row],
                            ((DoubleVector) sides.get(1)).values()[row]);
            if (!point.isValid()) {
                throw new IllegalArgumentException("A coordinate is not finite");
            }
            return point;
        }

        /// A ring that is left open is closed.
        private static LinearRing ring(Vector rings, int row) {
            List<Coordinate> points = new ArrayList<>();
            places(rings, row).forEach(i -> points.add(point(((ListVector) rings).elements(), i)));
            while (!points.isEmpty()
                    && (points.size() < 3 || !points.getLast().equals2D(points.getFirst()))) {
                points.add(points.getFirst());
            }
            return FACTORY.createLinearRing(points.toArray(Coordinate[]::new));
        }

        /// Appends the polygons among a geometry's parts, as a multipolygon.
        static void appendPolygons(Geometry shape, VectorBuilder out) {
            for (int i = 0; i < shape.getNumGeometries(); i++) {
                if (shape.getGeometryN(i) instanceof Polygon polygon && !polygon.isEmpty()) {
                    appendPolygon(polygon, out.child(0));
                }
            }
            out.endRow();
        }

        static void appendPolygon(Geometry shape, VectorBuilder out) {
            if (shape instanceof Polygon polygon && !polygon.isEmpty()) {
                appendRing(polygon.getExteriorRing(), out.child(0));
                for (int i = 0; i < polygon.getNumInteriorRing(); i++) {
                    appendRing(polygon.getInteriorRingN(i), out.child(0));
                }
            } else if (!shape.isEmpty()) {
                appendRing(shape, out.child(0));
            }
            out.endRow();
        }

        static void appendRing(Geometry shape, VectorBuilder out) {
            for (Coordinate point : shape.getCoordinates()) {
                appendPoint(point.x, point.y, out.child(0));
            }
            out.endRow();
        }
    }
}
