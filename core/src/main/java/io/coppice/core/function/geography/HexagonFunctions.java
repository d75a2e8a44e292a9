package io.coppice.core.function.geography;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import com.uber.h3core.AreaUnit;
import com.uber.h3core.H3Core;
import com.uber.h3core.LengthUnit;
import com.uber.h3core.exceptions.H3Exception;
import com.uber.h3core.util.LatLng;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.declaration.ByRow;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/// H3, the hierarchical grid of hexagons. Its places are a latitude and then a longitude. The
/// library is native code, so it is shown only cells and edges that it has itself found valid.
public final class HexagonFunctions {
    private static final Parameter CELL = INTEGER.named("cell");
    private static final Parameter EDGE = INTEGER.named("directed edge");
    private static final Parameter RESOLUTION = INTEGER.named("resolution");
    private static final Parameter STEPS = INTEGER.named("steps");
    private static final Parameter LATITUDE = NUMBER.named("latitude");
    private static final Parameter LONGITUDE = NUMBER.named("longitude");
    private static final DataType CELLS = DataType.array(DataType.UINT64);
    private static final int FINEST = 15;
    private static final long MOST_CELLS = 10_000_000;

    /// The Earth's radius in metres, as H3 takes it.
    private static final double RADIUS = 6_371_007.180918475;

    /// Holds the library, so that only a statement that uses it pays for loading it.
    private static final class Library {
        static final H3Core H3 = load();

        private static H3Core load() {
            try {
                return H3Core.newInstance();
            } catch (IOException failure) {
                throw new UncheckedIOException(
                        "H3 cannot be unpacked into the temporary folder", failure);
            }
        }
    }

    /// The checked arguments of the current row.
    private static final class Row {
        private final CallSite call;
        private final Inputs in;
        private int row;
        private long made;

        Row(CallSite call, Inputs in) {
            this.call = call;
            this.in = in;
        }

        H3Core grid() {
            return Library.H3;
        }

        long index(int argument) {
            return in.integer(argument, row);
        }

        long cell(int argument) {
            if (!grid().isValidCell(index(argument))) {
                throw call.badArgument(
                        Long.toUnsignedString(index(argument))
                                + " is no cell. Test it with h3IsValid");
            }
            return index(argument);
        }

        long edge() {
            if (!grid().isValidDirectedEdge(index(0))) {
                throw call.badArgument(
                        Long.toUnsignedString(index(0))
                                + " is no edge. Test it with h3UnidirectionalEdgeIsValid");
            }
            return index(0);
        }

        int resolution(int argument) {
            int given = in.small(argument, row);
            if (given < 0 || given > FINEST) {
                throw call.badArgument("a resolution is from 0 to " + FINEST + ", not " + given);
            }
            return given;
        }

        /// How much finer the second argument is than the first one's cell.
        int finerBy() {
            return resolution(1) - grid().getResolution(cell(0));
        }

        int steps() {
            long given = in.small(1, row);
            if (given < 0) {
                throw call.badArgument("the steps cannot be negative");
            }
            makes(3 * given * (given + 1) + 1);
            return (int) given;
        }

        LatLng place(int argument) {
            return new LatLng(in.real(argument, row), in.real(argument + 1, row));
        }

        void makes(long cells) {
            made += cells;
            if (made > MOST_CELLS) {
                throw new CoppiceException(
                        ErrorCode.TOO_LARGE_ARRAY_SIZE,
                        "Function "
                                + call.name()
                                + " makes at most "
                                + MOST_CELLS
                                + " cells in a batch. Use a coarser resolution");
            }
        }
    }

    private HexagonFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> all =
                new ArrayList<>(
                        List.of(
                                of(
                                        "geoToH3",
                                        "The H3 cell of a place.",
                                        DataType.UINT64,
                                        at ->
                                                at.grid()
                                                        .latLngToCell(
                                                                at.place(0).lat,
                                                                at.place(0).lng,
                                                                at.resolution(2)),
                                        LATITUDE,
                                        LONGITUDE,
                                        RESOLUTION),
                                of(
                                        "h3ToGeo",
                                        "A cell's centre.",
                                        DataType.tuple(
                                                Shapes.POINT.elements(),
                                                List.of("latitude", "longitude")),
                                        at -> at.grid().cellToLatLng(at.cell(0)),
                                        CELL),
                                of(
                                        "h3ToGeoBoundary",
                                        "A cell's corners.",
                                        Shapes.RING,
                                        at -> at.grid().cellToBoundary(at.cell(0)),
                                        CELL),
                                of(
                                        "h3IsValid",
                                        "Whether a number is a cell.",
                                        DataType.TRUTH,
                                        at -> at.grid().isValidCell(at.index(0)),
                                        CELL),
                                of(
                                        "h3IsPentagon",
                                        "Whether a cell has five sides.",
                                        DataType.TRUTH,
                                        at -> at.grid().isPentagon(at.cell(0)),
                                        CELL),
                                of(
                                        "h3IsResClassIII",
                                        "Whether a cell's resolution is odd.",
                                        DataType.TRUTH,
                                        at -> at.grid().isResClassIII(at.cell(0)),
                                        CELL),
                                of(
                                        "h3GetResolution",
                                        "A cell's resolution.",
                                        DataType.UINT8,
                                        at -> at.grid().getResolution(at.cell(0)),
                                        CELL),
                                of(
                                        "h3GetBaseCell",
                                        "The number of a cell's ancestor at resolution 0.",
                                        DataType.UINT8,
                                        at -> at.grid().getBaseCellNumber(at.cell(0)),
                                        CELL),
                                of(
                                        "h3GetFaces",
                                        "The faces of the icosahedron that a cell touches.",
                                        DataType.array(DataType.UINT8),
                                        at -> at.grid().getIcosahedronFaces(at.cell(0)),
                                        CELL),
                                of(
                                        "h3ToString",
                                        "A cell in hexadecimal.",
                                        DataType.STRING,
                                        at -> Long.toHexString(at.cell(0)),
                                        CELL),
                                of(
                                        "stringToH3",
                                        "The cell that is written so.",
                                        DataType.UINT64,
                                        HexagonFunctions::read,
                                        TEXT.named("hexadecimal")),
                                of(
                                        "h3ToParent",
                                        "The coarser cell around a cell, or 0.",
                                        DataType.UINT64,
                                        at ->
                                                at.finerBy() > 0
                                                        ? 0
                                                        : at.grid()
                                                                .cellToParent(
                                                                        at.cell(0),
                                                                        at.resolution(1)),
                                        CELL,
                                        RESOLUTION),
                                of(
                                        "h3ToCenterChild",
                                        "The finer cell in a cell's middle, or 0.",
                                        DataType.UINT64,
                                        at ->
                                                at.finerBy() < 0
                                                        ? 0
                                                        : at.grid()
                                                                .cellToCenterChild(
                                                                        at.cell(0),
                                                                        at.resolution(1)),
                                        CELL,
                                        RESOLUTION),
                                of(
                                        "h3ToChildren",
                                        "All finer cells of a cell.",
                                        CELLS,
                                        HexagonFunctions::children,
                                        CELL,
                                        RESOLUTION),
                                of(
                                        "h3kRing",
                                        "The cells within so many steps.",
                                        CELLS,
                                        at -> at.grid().gridDisk(at.cell(0), at.steps()),
                                        CELL,
                                        STEPS),
                                of(
                                        "h3HexRing",
                                        "The cells at so many steps, if no pentagon is in the way.",
                                        CELLS,
                                        at -> at.grid().gridRingUnsafe(at.cell(0), at.steps()),
                                        CELL,
                                        STEPS),
                                of(
                                        "h3Distance",
                                        "The steps from one cell to another.",
                                        DataType.INT64,
                                        at -> at.grid().gridDistance(at.cell(0), at.cell(1)),
                                        CELL,
                                        CELL),
                                of(
                                        "h3Line",
                                        "The cells on that way.",
                                        CELLS,
                                        HexagonFunctions::line,
                                        CELL,
                                        CELL),
                                of(
                                        "h3IndexesAreNeighbors",
                                        "Whether two cells share a side.",
                                        DataType.TRUTH,
                                        at ->
                                                at.grid().getResolution(at.cell(0))
                                                                == at.grid()
                                                                        .getResolution(at.cell(1))
                                                        && at.grid()
                                                                .areNeighborCells(
                                                                        at.cell(0), at.cell(1)),
                                        CELL,
                                        CELL),
                                of(
                                        "h3NumHexagons",
                                        "The number of cells at a resolution.",
                                        DataType.INT64,
                                        at -> at.grid().getNumCells(at.resolution(0)),
                                        RESOLUTION),
                                of(
                                        "h3GetRes0Indexes",
                                        "The cells of resolution 0.",
                                        CELLS,
                                        at -> at.grid().getRes0Cells()),
                                of(
                                        "h3GetPentagonIndexes",
                                        "The pentagons of a resolution.",
                                        CELLS,
                                        at -> at.grid().getPentagons(at.resolution(0)),
                                        RESOLUTION),
                                of(
                                        "h3EdgeAngle",
                                        "The mean side at a resolution, in degrees.",
                                        DataType.FLOAT64,
                                        at ->
                                                Math.toDegrees(
                                                        at.grid()
                                                                        .getHexagonEdgeLengthAvg(
                                                                                at.resolution(0),
                                                                                LengthUnit.m)
                                                                / RADIUS),
                                        RESOLUTION),
                                of(
                                        "h3EdgeLengthM",
                                        "The same in metres.",
                                        DataType.FLOAT64,
                                        at ->
                                                at.grid()
                                                        .getHexagonEdgeLengthAvg(
                                                                at.resolution(0), LengthUnit.m),
                                        RESOLUTION),
                                of(
                                        "h3EdgeLengthKm",
                                        "The same in kilometres.",
                                        DataType.FLOAT64,
                                        at ->
                                                at.grid()
                                                        .getHexagonEdgeLengthAvg(
                                                                at.resolution(0), LengthUnit.km),
                                        RESOLUTION),
                                of(
                                        "h3HexAreaM2",
                                        "The mean area at a resolution, in square metres.",
                                        DataType.FLOAT64,
                                        at ->
                                                at.grid()
                                                        .getHexagonAreaAvg(
                                                                at.resolution(0), AreaUnit.m2),
                                        RESOLUTION),
                                of(
                                        "h3HexAreaKm2",
                                        "The same in square kilometres.",
                                        DataType.FLOAT64,
                                        at ->
                                                at.grid()
                                                        .getHexagonAreaAvg(
                                                                at.resolution(0), AreaUnit.km2),
                                        RESOLUTION),
                                of(
                                        "h3CellAreaM2",
                                        "A cell's area in square metres.",
                                        DataType.FLOAT64,
                                        at -> at.grid().cellArea(at.cell(0), AreaUnit.m2),
                                        CELL),
                                of(
                                        "h3CellAreaRads2",
                                        "The same in square radians.",
                                        DataType.FLOAT64,
                                        at -> at.grid().cellArea(at.cell(0), AreaUnit.rads2),
                                        CELL),
                                of(
                                        "h3GetUnidirectionalEdge",
                                        "The edge from a cell to its neighbour.",
                                        DataType.UINT64,
                                        at -> at.grid().cellsToDirectedEdge(at.cell(0), at.cell(1)),
                                        CELL,
                                        CELL),
                                of(
                                        "h3GetUnidirectionalEdgesFromHexagon",
                                        "All edges from a cell.",
                                        CELLS,
                                        at -> at.grid().originToDirectedEdges(at.cell(0)),
                                        CELL),
                                of(
                                        "h3UnidirectionalEdgeIsValid",
                                        "Whether a number is an edge.",
                                        DataType.TRUTH,
                                        at -> at.grid().isValidDirectedEdge(at.index(0)),
                                        EDGE),
                                of(
                                        "h3GetOriginIndexFromUnidirectionalEdge",
                                        "The cell where an edge starts.",
                                        DataType.UINT64,
                                        at -> at.grid().getDirectedEdgeOrigin(at.edge()),
                                        EDGE),
                                of(
                                        "h3GetDestinationIndexFromUnidirectionalEdge",
                                        "The cell where it ends.",
                                        DataType.UINT64,
                                        at -> at.grid().getDirectedEdgeDestination(at.edge()),
                                        EDGE),
                                of(
                                        "h3GetIndexesFromUnidirectionalEdge",
                                        "Both.",
                                        DataType.tuple(
                                                List.of(DataType.UINT64, DataType.UINT64),
                                                List.of("origin", "destination")),
                                        at -> at.grid().directedEdgeToCells(at.edge()),
                                        EDGE),
                                of(
                                        "h3GetUnidirectionalEdgeBoundary",
                                        "The corners of the side between them.",
                                        Shapes.RING,
                                        at -> at.grid().directedEdgeToBoundary(at.edge()),
                                        EDGE)));
        for (List<String> unit :
                List.of(
                        List.of("M", "metres"),
                        List.of("Km", "kilometres"),
                        List.of("Rads", "radians"))) {
            String name = unit.getFirst().toLowerCase(Locale.ROOT);
            all.add(
                    of(
                            "h3ExactEdgeLength" + unit.getFirst(),
                            "That side's length in " + unit.getLast() + ".",
                            DataType.FLOAT64,
                            at -> at.grid().edgeLength(at.edge(), LengthUnit.valueOf(name)),
                            EDGE));
            all.add(
                    of(
                            "h3PointDist" + unit.getFirst(),
                            "The " + unit.getLast() + " between two places.",
                            DataType.FLOAT64,
                            at ->
                                    at.grid()
                                            .greatCircleDistance(
                                                    at.place(0),
                                                    at.place(2),
                                                    LengthUnit.valueOf(name)),
                            LATITUDE,
                            LONGITUDE,
                            LATITUDE,
                            LONGITUDE));
        }
        return all;
    }

    private static ScalarFunction of(
            String name,
            String summary,
            DataType type,
            Function<Row, Object> value,
            Parameter... parameters) {
        return function(name)
                .is(summary)
                .takes(parameters)
                .binds(call -> {
                    for (int i = 0; i < parameters.length; i++) {
                        if (parameters[i].equals(LATITUDE) || parameters[i].equals(LONGITUDE)) {
                            call.coerced(i, DataType.FLOAT64);
                        }
                    }
                    return call.byRow().failing().built(type, in -> rows(new Row(call, in), value));
                });
    }

    private static ByRow.RowBuilder rows(Row at, Function<Row, Object> value) {
        return (row, out) -> {
            at.row = row;
            try {
                append(value.apply(at), out);
            } catch (H3Exception | IllegalArgumentException refused) {
                throw at.call.badArgument("H3 has no answer. " + refused.getMessage());
            }
        };
    }

    private static void append(Object value, VectorBuilder out) {
        switch (value) {
            case Boolean truth -> out.appendLong(truth ? 1 : 0);
            case Double real -> out.appendDouble(real);
            case Number whole -> out.appendLong(whole.longValue());
            case LatLng place -> Shapes.appendPoint(place.lat, place.lng, out);
            case Collection<?> items -> {
                int field = 0;
                for (Object item : items) {
                    append(item, out.child(out.type().kind() == Kind.TUPLE ? field++ : 0));
                }
                out.endRow();
            }
            default -> out.appendString(value.toString());
        }
    }

    /// It takes C's way to write one too, as in `0x85283473fffffffL`.
    private static Object read(Row at) {
        return Long.parseUnsignedLong(at.in.string(0, at.row).replaceAll("^0[xX]|L$", ""), 16);
    }

    private static Object children(Row at) {
        if (at.finerBy() < 0) {
            return List.of();
        }
        at.makes(at.grid().cellToChildrenSize(at.cell(0), at.resolution(1)));
        return at.grid().cellToChildren(at.cell(0), at.resolution(1));
    }

    private static Object line(Row at) {
        at.makes(at.grid().gridDistance(at.cell(0), at.cell(1)));
        return at.grid().gridPathCells(at.cell(0), at.cell(1));
    }
}
