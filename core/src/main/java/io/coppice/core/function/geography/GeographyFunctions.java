package io.coppice.core.function.geography;

import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static io.coppice.core.function.geography.Shapes.POINT;
import static io.coppice.core.function.geography.Shapes.RING;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;

/// Distances, geohashes and polygons. A place is its longitude and then its latitude, in degrees.
public final class GeographyFunctions {
    /// Of the sphere with the Earth's area, in metres.
    private static final double RADIUS = 6_371_007.180918475;

    private static final double EQUATOR_RADIUS = 6_378_137;
    private static final double FLATTENING = 1 / 298.257223563;
    private static final String GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz";
    private static final int LONGEST_GEOHASH = 12;
    private static final long MOST_GEOHASHES = 10_000_000;

    private interface Distance {
        double between(double longitudes, double first, double second);
    }

    private GeographyFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                distance(
                        "greatCircleDistance",
                        "The metres between two places on a sphere.",
                        (across, first, second) -> RADIUS * angle(across, first, second)),
                distance(
                        "greatCircleAngle",
                        "The degrees between them.",
                        (across, first, second) -> Math.toDegrees(angle(across, first, second))),
                distance(
                        "geoDistance",
                        "The metres between them on WGS 84, by Lambert's formula.",
                        GeographyFunctions::onEllipsoid),
                function("geohashEncode")
                        .is("The geohash of a place, in 12 or so many characters.")
                        .takes(
                                NUMBER.named("longitude"),
                                NUMBER.named("latitude"),
                                INTEGER.named("length").optional())
                        .binds(call ->
                                call.coerced(0, DataType.FLOAT64)
                                        .coerced(1, DataType.FLOAT64)
                                        .byRow()
                                        .text(in ->
                                                (row, out) -> {
                                                    int length =
                                                            in.count() > 2 && in.small(2, row) > 0
                                                                    ? Math.min(
                                                                            in.small(2, row),
                                                                            LONGEST_GEOHASH)
                                                                    : LONGEST_GEOHASH;
                                                    appendGeohash(
                                                            cell(in.real(0, row), 360),
                                                            cell(in.real(1, row), 180),
                                                            length,
                                                            out);
                                                })),
                function("geohashDecode")
                        .is("The middle of a geohash's cell.")
                        .takes(TEXT.named("geohash"))
                        .binds(call ->
                                call.byRow()
                                        .failing()
                                        .built(
                                                DataType.tuple(
                                                        POINT.elements(),
                                                        List.of("longitude", "latitude")),
                                                in ->
                                                        (row, out) -> {
                                                            double[] middle = new double[2];
                                                            for (int bit = 0;
                                                                    bit
                                                                            < 5
                                                                                    * Math.min(
                                                                                            in.text(
                                                                                                            0)
                                                                                                    .length(
                                                                                                            row),
                                                                                            LONGEST_GEOHASH);
                                                                    bit++) {
                                                                int digit =
                                                                        GEOHASH_DIGITS.indexOf(
                                                                                in.bytes(0)[
                                                                                        in.start(
                                                                                                        0,
                                                                                                        row)
                                                                                                + bit
                                                                                                        / 5]);
                                                                if (digit < 0) {
                                                                    throw call.badArgument(
                                                                            "'"
                                                                                    + in.string(
                                                                                            0, row)
                                                                                    + "' is no geohash");
                                                                }
                                                                middle[bit % 2] +=
                                                                        Math.scalb(
                                                                                (digit
                                                                                                                >> (4
                                                                                                                        - bit
                                                                                                                                % 5)
                                                                                                        & 1)
                                                                                                == 0
                                                                                        ? -90.0
                                                                                        : 90.0,
                                                                                -(bit + 1) / 2);
                                                            }
                                                            out.child(0).appendDouble(middle[0]);
                                                            out.child(1).appendDouble(middle[1]);
                                                            out.endRow();
                                                        })),
                function("geohashesInBox")
                        .is(
                                "The geohashes of a length that cover a box, from its south-west corner to its north-east one.")
                        .takes(
                                NUMBER.named("longitude"),
                                NUMBER.named("latitude"),
                                NUMBER.named("longitude"),
                                NUMBER.named("latitude"),
                                INTEGER.named("characters in each"))
                        .binds(GeographyFunctions::inBox),
                function("pointInPolygon")
                        .is(
                                "Whether a point `(x, y)` lies in the first ring of points and in none of the others.")
                        .takes(
                                Parameter.of("point", type -> type.kind() == Kind.TUPLE),
                                ARRAY.named("ring"),
                                ARRAY.named("ring").repeated())
                        .binds(GeographyFunctions::inPolygon),
                function("pointInEllipses")
                        .is(
                                "Whether a point x, y lies in any ellipse, each given as x, y and its two half axes.")
                        .takes(NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER.repeated())
                        .binds(call -> {
                            if (call.count() % 4 != 2) {
                                throw call.badArgument("each ellipse needs four numbers");
                            }
                            return call.coerced(DataType.FLOAT64)
                                    .byRow()
                                    .truths(in ->
                                            row -> {
                                                for (int i = 2; i < in.count(); i += 4) {
                                                    double x =
                                                            (in.real(0, row) - in.real(i, row))
                                                                    / in.real(i + 2, row);
                                                    double y =
                                                            (in.real(1, row) - in.real(i + 1, row))
                                                                    / in.real(i + 3, row);
                                                    if (x * x + y * y <= 1) {
                                                        return true;
                                                    }
                                                }
                                                return false;
                                            });
                        }));
    }

    private static void appendGeohash(long east, long north, int length, TextBuffer out) {
        for (int bit = 0, digit = 0; bit < 5 * length; bit++) {
            digit = digit << 1 | (int) ((bit % 2 == 0 ? east : north) >> (29 - bit / 2) & 1);
            if (bit % 5 == 4) {
                out.append(GEOHASH_DIGITS.charAt(digit & 31));
            }
        }
    }

    private static Expression inBox(CallSite call) {
        for (int i = 0; i < 4; i++) {
            call.coerced(i, DataType.FLOAT64);
        }
        return call.byRow()
                .failing()
                .arrays(DataType.STRING, in -> (row, out) -> appendBox(call, in, row, out));
    }

    private static void appendBox(CallSite call, Inputs in, int row, VectorBuilder out) {
        if (!(in.real(0, row) <= in.real(2, row) && in.real(1, row) <= in.real(3, row))) {
            return;
        }
        int length =
                in.small(4, row) > 0
                        ? Math.min(in.small(4, row), LONGEST_GEOHASH)
                        : LONGEST_GEOHASH;
        int eastShift = 30 - Math.ceilDiv(5 * length, 2);
        int northShift = 30 - 5 * length / 2;
        long west = cell(in.real(0, row), 360) >> eastShift;
        long south = cell(in.real(1, row), 180) >> northShift;
        // A box that ends on a cell's border does not reach into the next cell.
        long east = Math.max(west, cell(Math.nextDown(in.real(2, row)), 360) >> eastShift);
        long north = Math.max(south, cell(Math.nextDown(in.real(3, row)), 180) >> northShift);
        if ((east - west + 1) * (north - south + 1) + out.size() > MOST_GEOHASHES) {
            throw call.badArgument(
                    "it makes at most "
                            + MOST_GEOHASHES
                            + " geohashes in a batch. Ask for shorter ones");
        }
        TextBuffer text = new TextBuffer();
        for (long x = west; x <= east; x++) {
            for (long y = south; y <= north; y++) {
                text.clear();
                appendGeohash(x << eastShift, y << northShift, length, text);
                out.appendBytes(text.bytes(), 0, text.size());
            }
        }
    }

    /// The number of a coordinate's cell, among 2^30 across its span.
    private static long cell(double degrees, double span) {
        return Math.clamp((long) Math.floor(degrees / span * 0x1p30), -(1L << 29), (1L << 29) - 1)
                + (1L << 29);
    }

    private static ScalarFunction distance(String name, String summary, Distance distance) {
        Parameter longitude = NUMBER.named("longitude");
        Parameter latitude = NUMBER.named("latitude");
        return function(name)
                .is(summary)
                .takes(longitude, latitude, longitude, latitude)
                .binds(call -> {
                    boolean wide =
                            call.arguments().stream()
                                    .anyMatch(argument -> argument.type().kind() == Kind.FLOAT64);
                    // The result's type depends on the arguments', so they stay as narrow as it is.
                    DataType type = wide ? DataType.FLOAT64 : DataType.FLOAT32;
                    return call.coerced(type)
                            .byRow()
                            .floats(
                                    type,
                                    in ->
                                            row ->
                                                    distance.between(
                                                            Math.toRadians(
                                                                    in.real(2, row)
                                                                            - in.real(0, row)),
                                                            Math.toRadians(in.real(1, row)),
                                                            Math.toRadians(in.real(3, row))));
                });
    }

    private static double squared(double value) {
        return value * value;
    }

    /// The haversine formula.
    static double angle(double across, double first, double second) {
        return 2
                * Math.asin(
                        Math.sqrt(
                                Math.clamp(
                                        squared(Math.sin((second - first) / 2))
                                                + Math.cos(first)
                                                        * Math.cos(second)
                                                        * squared(Math.sin(across / 2)),
                                        0,
                                        1)));
    }

    private static double onEllipsoid(double across, double firstLatitude, double secondLatitude) {
        double first = Math.atan((1 - FLATTENING) * Math.tan(firstLatitude));
        double second = Math.atan((1 - FLATTENING) * Math.tan(secondLatitude));
        double angle = angle(across, first, second);
        double mean = (first + second) / 2;
        double half = (second - first) / 2;
        double x =
                (angle - Math.sin(angle))
                        * squared(Math.sin(mean) * Math.cos(half) / Math.cos(angle / 2));
        double y =
                (angle + Math.sin(angle))
                        * squared(Math.cos(mean) * Math.sin(half) / Math.sin(angle / 2));
        return angle == 0 ? 0 : EQUATOR_RADIUS * (angle - FLATTENING / 2 * (x + y));
    }

    private static Expression inPolygon(CallSite call) {
        if (call.type(1).element().kind() != Kind.ARRAY) {
            List<Expression> rings =
                    call.arguments().stream().skip(1).map(ring -> call.cast(ring, RING)).toList();
            return call.call(
                    call.name(), call.argument(0), call.environment().call("array", rings));
        }
        if (call.count() > 2) {
            throw call.illegalTypes();
        }
        Literal constant = call.coerced(0, POINT).coerced(1, DataType.array(RING)).constant(1);
        int mask = constant == null ? -1 : 0;
        return call.byRow()
                .truths(in -> {
                    ListVector polygons =
                            constant == null ? in.list(1) : (ListVector) constant.value();
                    ListVector rings = (ListVector) polygons.elements();
                    double[][] point = coordinates(in.flat(0), in.scratch());
                    double[][] corners = coordinates(rings.elements(), in.scratch());
                    return row -> {
                        int outer = polygons.offsets()[row & mask];
                        int end = polygons.offsets()[(row & mask) + 1];
                        for (int ring = outer; ring < end; ring++) {
                            int side =
                                    side(
                                            point[0][row],
                                            point[1][row],
                                            corners[0],
                                            corners[1],
                                            rings.offsets()[ring],
                                            rings.offsets()[ring + 1]);
                            if (ring == outer ? side < 0 : side > 0) {
                                return false;
                            }
                        }
                        return end > outer;
                    };
                });
    }

    private static double[][] coordinates(Vector points, Scratch scratch) {
        return ((TupleVector) points)
                .fields().stream().map(field -> field.doubles(scratch)).toArray(double[][]::new);
    }

    /// 1 inside a ring, 0 on it and -1 outside, by the edges that a ray to the right crosses.
    private static int side(double x, double y, double[] xs, double[] ys, int from, int to) {
        int side = -1;
        for (int i = from, before = to - 1; i < to; before = i++) {
            double turn =
                    (xs[i] - xs[before]) * (y - ys[before])
                            - (ys[i] - ys[before]) * (x - xs[before]);
            if (turn == 0
                    && (x - xs[i]) * (x - xs[before]) <= 0
                    && (y - ys[i]) * (y - ys[before]) <= 0) {
                return 0;
            }
            side =
                    (ys[i] > y) != (ys[before] > y) && (turn > 0) == (ys[i] > ys[before])
                            ? -side
                            : side;
        }
        return side;
    }
}
