package io.coppice.core.function.geography;

import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.geography.Shapes.Geometries;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.Polygon;
import org.locationtech.jts.geom.TopologyException;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKTReader;
import org.locationtech.jts.operation.overlayng.OverlayNG;
import org.locationtech.jts.operation.overlayng.OverlayNGRobust;
import org.locationtech.jts.operation.relateng.RelateNG;
import org.locationtech.jts.operation.relateng.RelatePredicate;

/// Measures, relations and overlays of [Shapes], and their well-known text.
public final class PolygonFunctions {
    private static final Parameter SHAPE = Parameter.of("shape", type -> Shapes.depth(type) >= 0);

    private interface Measure {
        void append(Geometry first, Geometry second, VectorBuilder out);
    }

    private PolygonFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                of(
                        "polygonAreaCartesian",
                        "A shape's area in the plane.",
                        1,
                        DataType.FLOAT64,
                        (a, _, out) -> out.appendDouble(a.getArea())),
                of(
                        "polygonPerimeterCartesian",
                        "The length of its rings.",
                        1,
                        DataType.FLOAT64,
                        (a, _, out) -> out.appendDouble(a.getLength())),
                of(
                        "polygonAreaSpherical",
                        "A shape's area on a sphere of radius 1.",
                        1,
                        DataType.FLOAT64,
                        (a, _, out) ->
                                out.appendDouble(overRings(a, -1, PolygonFunctions::excess))),
                of(
                        "polygonPerimeterSpherical",
                        "The length of its rings there.",
                        1,
                        DataType.FLOAT64,
                        (a, _, out) -> out.appendDouble(overRings(a, 1, PolygonFunctions::arcs))),
                of(
                        "polygonConvexHullCartesian",
                        "The least convex polygon around a shape.",
                        1,
                        Shapes.POLYGON,
                        (a, _, out) -> Geometries.appendPolygon(a.convexHull().norm(), out)),
                of(
                        "polygonsDistanceCartesian",
                        "The least distance between two shapes.",
                        2,
                        DataType.FLOAT64,
                        (a, b, out) -> out.appendDouble(a.distance(b))),
                of(
                        "polygonsEqualsCartesian",
                        "Whether they cover the same points.",
                        2,
                        DataType.TRUTH,
                        (a, b, out) ->
                                out.appendLong(
                                        RelateNG.relate(a, b, RelatePredicate.equalsTopo())
                                                ? 1
                                                : 0)),
                of(
                        "polygonsWithinCartesian",
                        "Whether the first lies within the second.",
                        2,
                        DataType.TRUTH,
                        (a, b, out) ->
                                out.appendLong(
                                        RelateNG.relate(a, b, RelatePredicate.within()) ? 1 : 0)),
                of(
                        "polygonsIntersectCartesian",
                        "Whether they share a point.",
                        2,
                        DataType.TRUTH,
                        (a, b, out) ->
                                out.appendLong(
                                        RelateNG.relate(a, b, RelatePredicate.intersects())
                                                ? 1
                                                : 0)),
                overlay(
                        "polygonsIntersectionCartesian",
                        "What both cover.",
                        OverlayNG.INTERSECTION),
                overlay("polygonsUnionCartesian", "What either covers.", OverlayNG.UNION),
                overlay(
                        "polygonsSymDifferenceCartesian",
                        "What only one covers.",
                        OverlayNG.SYMDIFFERENCE),
                function("wkt")
                        .is("A shape's well-known text.")
                        .takes(SHAPE)
                        .binds(PolygonFunctions::written),
                reader(
                        "Point",
                        "Point",
                        Shapes.POINT,
                        (a, _, out) ->
                                Shapes.appendPoint(a.getCoordinate().x, a.getCoordinate().y, out)),
                reader(
                        "LineString",
                        "LineString",
                        Shapes.RING,
                        (a, _, out) -> Geometries.appendRing(a, out)),
                reader(
                        "Ring",
                        "Polygon",
                        Shapes.RING,
                        (a, _, out) -> Geometries.appendRing(((Polygon) a).getExteriorRing(), out)),
                reader(
                        "Polygon",
                        "Polygon",
                        Shapes.POLYGON,
                        (a, _, out) -> Geometries.appendPolygon(a, out)),
                reader(
                        "MultiPolygon",
                        "MultiPolygon",
                        Shapes.MULTI_POLYGON,
                        (a, _, out) -> Geometries.appendPolygons(a, out)));
    }

    private static ScalarFunction overlay(String name, String summary, int operation) {
        return of(
                name,
                summary,
                2,
                Shapes.MULTI_POLYGON,
                (a, b, out) ->
                        Geometries.appendPolygons(OverlayNGRobust.overlay(a, b, operation), out));
    }

    private static ScalarFunction of(
            String name, String summary, int shapes, DataType type, Measure measure) {
        return function(name)
                .is(summary)
                .takes(Collections.nCopies(shapes, SHAPE).toArray(Parameter[]::new))
                .binds(call -> {
                    int first = inFloats(call, 0);
                    int second = inFloats(call, shapes - 1);
                    return call.byRow()
                            .failing()
                            .built(
                                    type,
                                    in ->
                                            (row, out) -> {
                                                try {
                                                    Geometry shape =
                                                            Geometries.read(in.flat(0), row, first);
                                                    measure.append(
                                                            shape,
                                                            shapes == 1
                                                                    ? shape
                                                                    : Geometries.read(
                                                                            in.flat(1),
                                                                            row,
                                                                            second),
                                                            out);
                                                } catch (IllegalArgumentException
                                                        | TopologyException invalid) {
                                                    throw call.badArgument(
                                                            "a shape is not valid. "
                                                                    + invalid.getMessage());
                                                }
                                            });
                });
    }

    private static int inFloats(CallSite call, int argument) {
        int depth = Shapes.depth(call.type(argument));
        call.coerced(argument, Shapes.ofDepth(depth));
        return depth;
    }

    private static double overRings(
            Geometry shape, int signOfHoles, ToDoubleFunction<Coordinate[]> measure) {
        double sum = 0;
        for (int i = 0; i < shape.getNumGeometries(); i++) {
            if (shape.getGeometryN(i) instanceof Polygon polygon) {
                sum += measure.applyAsDouble(polygon.getExteriorRing().getCoordinates());
                for (int hole = 0; hole < polygon.getNumInteriorRing(); hole++) {
                    sum +=
                            signOfHoles
                                    * measure.applyAsDouble(
                                            polygon.getInteriorRingN(hole).getCoordinates());
                }
            }
        }
        return sum;
    }

    /// Adds up the signed areas between each side and the equator. A ring around a pole encloses
    /// the rest of its hemisphere.
    private static double excess(Coordinate[] ring) {
        double area = 0;
        double turned = 0;
        for (int i = 1; i < ring.length; i++) {
            double across = Math.toRadians(Math.IEEEremainder(ring[i].x - ring[i - 1].x, 360));
            double first = Math.tan(Math.toRadians(ring[i - 1].y) / 2);
            double second = Math.tan(Math.toRadians(ring[i].y) / 2);
            area += 2 * Math.atan(Math.tan(across / 2) * (first + second) / (1 + first * second));
            turned += across;
        }
        return Math.abs(turned) > Math.PI ? Math.TAU - Math.abs(area) : Math.abs(area);
    }

    private static double arcs(Coordinate[] ring) {
        return IntStream.range(1, ring.length)
                .mapToDouble(i ->
                        GeographyFunctions.angle(
                                Math.toRadians(ring[i].x - ring[i - 1].x),
                                Math.toRadians(ring[i - 1].y),
                                Math.toRadians(ring[i].y)))
                .sum();
    }

    private static Expression written(CallSite call) {
        int depth = inFloats(call, 0);
        ValueWriter numbers = ValueWriter.of(DataType.FLOAT64, ZoneOffset.UTC);
        return call.byRow()
                .text(in ->
                        (row, out) -> {
                            out.append(
                                    List.of("POINT(", "POLYGON(", "POLYGON", "MULTIPOLYGON")
                                            .get(depth));
                            write(in.flat(0), row, depth > 1, numbers, out);
                            out.append(depth > 1 ? "" : ")");
                        });
    }

    private static void write(
            Vector shapes, int row, boolean closes, ValueWriter numbers, TextBuffer out) {
        if (shapes instanceof TupleVector points) {
            numbers.write(points.fields().get(0), row, out);
            numbers.write(points.fields().get(1), row, out.append(' '));
            return;
        }
        ListVector lists = (ListVector) shapes;
        int from = lists.offsets()[row];
        int to = lists.offsets()[row + 1];
        out.append('(');
        for (int i = from; i < to; i++) {
            write(lists.elements(), i, closes, numbers, i > from ? out.append(',') : out);
        }
        if (closes
                && to - from > 2
                && lists.elements() instanceof TupleVector points
                && RowOrder.compare(Shapes.POINT, points, from, points, to - 1) != 0) {
            write(points, from, true, numbers, out.append(','));
        }
        out.append(')');
    }

    private static ScalarFunction reader(String name, String kind, DataType type, Measure convert) {
        return function("readWKT" + name)
                .is("The " + name + " that well-known text describes.")
                .takes(TEXT.named(kind + " text"))
                .binds(call ->
                        call.byRow()
                                .failing()
                                .built(
                                        type,
                                        in ->
                                                (row, out) -> {
                                                    Geometry shape =
                                                            parse(call, in.string(0, row), kind);
                                                    convert.append(shape, shape, out);
                                                }));
    }

    private static Geometry parse(CallSite call, String text, String kind) {
        String wanted = kind.toUpperCase(Locale.ROOT);
        // Only collections nest without end, so checking the first word bounds the reader's depth.
        if (!text.stripLeading().regionMatches(true, 0, wanted, 0, wanted.length())) {
            throw call.badArgument("the text does not start with " + wanted);
        }
        WKTReader reader = new WKTReader();
        reader.setFixStructure(true);
        try {
            Geometry shape = reader.read(text);
            if (shape.isEmpty() && shape.getDimension() == 0) {
                throw call.badArgument("a point cannot be empty");
            }
            return shape;
        } catch (ParseException | IllegalArgumentException malformed) {
            throw call.badArgument("the text is no " + wanted + ". " + malformed.getMessage());
        }
    }
}
