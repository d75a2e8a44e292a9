package io.coppice.bench.sweep;

import java.util.List;
import java.util.stream.Stream;

/// Calls of the functions whose arguments no column of the sample has, such as tuples, bitmaps and
/// cells, or that take only well-formed text.
final class ComposedCalls {
    private static final String CELL = "geoToH3(ratio * 60, weight, 7)";
    private static final String NEIGHBOUR =
            "arrayMax(arrayFilter(x -> x != " + CELL + ", h3kRing(" + CELL + ", 1)))";
    private static final String SHAPE =
            "[[[(0., 0.), (0., 1 + ratio), (1 + weight / 2, 0.), (0., 0.)]]]";
    private static final String SQUARE = "[[[(0., 0.), (0., 2.), (20., 2.), (20., 0.), (0., 0.)]]]";
    private static final String BITMAP = "bitmapBuild(numbers)";
    private static final String BITMAPS = BITMAP + ", bitmapBuild(more_numbers)";

    /// Some names, and then the lists of arguments that they all take.
    private static final List<List<String>> FAMILIES =
            List.of(
                    List.of(
                            "h3ToGeo h3ToGeoBoundary h3IsValid h3IsPentagon h3IsResClassIII h3GetResolution h3GetBaseCell h3GetFaces h3ToString h3CellAreaM2 h3CellAreaRads2 h3GetUnidirectionalEdgesFromHexagon",
                            "(" + CELL + ")"),
                    List.of(
                            "h3ToParent h3ToCenterChild h3ToChildren",
                            "(" + CELL + ", toUInt8(6 + small % 3))"),
                    List.of("h3kRing h3HexRing", "(" + CELL + ", toUInt16(1))"),
                    List.of(
                            "h3Distance h3Line h3IndexesAreNeighbors h3GetUnidirectionalEdge",
                            "(" + CELL + ", " + NEIGHBOUR + ")"),
                    List.of(
                            "h3UnidirectionalEdgeIsValid h3GetOriginIndexFromUnidirectionalEdge h3GetDestinationIndexFromUnidirectionalEdge h3GetIndexesFromUnidirectionalEdge h3GetUnidirectionalEdgeBoundary h3ExactEdgeLengthM h3ExactEdgeLengthKm h3ExactEdgeLengthRads",
                            "(h3GetUnidirectionalEdgesFromHexagon(" + CELL + ")[1])"),
                    List.of(
                            "h3PointDistM h3PointDistKm h3PointDistRads",
                            "(ratio, weight, weight / 2, ratio)"),
                    List.of("geohashesInBox", "(ratio, ratio, 1 + weight / 20, 2., 3)"),
                    List.of(
                            "polygonAreaCartesian polygonPerimeterCartesian polygonAreaSpherical polygonPerimeterSpherical polygonConvexHullCartesian",
                            "(" + SHAPE + ")"),
                    List.of(
                            "polygonsDistanceCartesian polygonsEqualsCartesian polygonsWithinCartesian polygonsIntersectCartesian",
                            "(" + SHAPE + ", " + SQUARE + ")"),
                    List.of(
                            "polygonAreaCartesian",
                            "(polygonsUnionCartesian(" + SHAPE + ", " + SQUARE + "))",
                            "(polygonsIntersectionCartesian(" + SHAPE + ", " + SQUARE + "))",
                            "(polygonsSymDifferenceCartesian(" + SHAPE + ", " + SQUARE + "))"),
                    List.of(
                            "pointInPolygon",
                            "((weight, ratio), [(0., 0.), (0., 1.), (100., 0.)])"),
                    List.of("pointInEllipses", "(weight, ratio, 0., 0., 70., 0.8)"),
                    List.of(
                            "wkt",
                            "(readWKTPoint(format('POINT({} 2)', small)))",
                            "(readWKTPolygon(format('POLYGON((0 0,0 {},2 2,0 0))', small)))",
                            "(readWKTMultiPolygon(format('MULTIPOLYGON(((0 0,0 {},2 2,0 0)))', small)))"),
                    List.of("minSampleSizeConversion", "(ratio / 2, 0.01, 0.8, 0.05)"),
                    List.of("minSampleSizeContinuous", "(weight, ratio, 0.05, 0.8, 0.05)"),
                    List.of("proportionsZTest", "(toUInt64(small), 11, 100, 120, 0.95, 'pooled')"),
                    List.of("bitmapCardinality bitmapMin bitmapMax", "(" + BITMAP + ")"),
                    List.of("bitmapContains", "(" + BITMAP + ", small)"),
                    List.of(
                            "bitmapHasAny bitmapHasAll bitmapAndCardinality bitmapOrCardinality bitmapXorCardinality bitmapAndnotCardinality",
                            "(" + BITMAPS + ")"),
                    List.of(
                            "bitmapMax",
                            "(bitmapAnd(" + BITMAPS + "))",
                            "(bitmapOr(" + BITMAPS + "))",
                            "(bitmapXor(" + BITMAPS + "))",
                            "(bitmapAndnot(" + BITMAPS + "))",
                            "(bitmapSubsetInRange(" + BITMAP + ", 5, 30))",
                            "(bitmapSubsetLimit(" + BITMAP + ", 5, 2))",
                            "(subBitmap(" + BITMAP + ", 1, 2))",
                            "(bitmapTransform(" + BITMAP + ", [34, 42], [99, 1]))"),
                    List.of(
                            "tuplePlus tupleMinus tupleMultiply tupleDivide tupleModulo tupleIntDiv tupleIntDivOrZero tupleHammingDistance",
                            "((amount, other), (small, other))"),
                    List.of(
                            "tupleMultiplyByNumber tupleDivideByNumber tupleModuloByNumber tupleIntDivByNumber tupleIntDivOrZeroByNumber",
                            "((amount, other), small)"),
                    List.of(
                            "tupleNegate L1Normalize L2Normalize LinfNormalize",
                            "((amount, weight))"),
                    List.of("mapUpdate mapAdd mapSubtract", "(map(1, amount), map(flag, other))"),
                    List.of("arrayPushBack arrayPushFront", "(numbers, small)"),
                    List.of("arrayShingles", "(arrayPushBack(numbers, small), 1)"),
                    List.of("arrayReduceInRanges", "('sum', [(1, 2), (-2, 5)], numbers)"),
                    List.of(
                            "toUInt16OrDefault toUInt32OrDefault toUInt64OrDefault toInt8OrDefault toInt16OrDefault toInt32OrDefault toFloat32OrDefault toInt128OrDefault toUInt128OrDefault toInt256OrDefault toUInt256OrDefault",
                            "(few_digits)",
                            "(word)"),
                    List.of(
                            "toDecimal32OrDefault toDecimal64OrDefault toDecimal128OrDefault toDecimal256OrDefault",
                            "(fraction, 2)",
                            "(word, 2)"),
                    List.of("toDateOrDefault toDate32OrDefault", "(day_text)"),
                    List.of("toIPv4OrDefault toIPv6OrDefault", "(address_text)", "(word)"),
                    List.of("timeSlots", "(seen, toUInt32(4000))"),
                    List.of("convertCharset", "(word, 'UTF-8', 'UTF-16LE')"),
                    List.of("unbin", "(bin(word))"),
                    List.of("base64Decode", "(base64Encode(word))"),
                    List.of("base32Decode", "(base32Encode(word))"),
                    List.of("base58Decode", "(base58Encode(word))"),
                    List.of("bar", "(weight, 0, 100, 20)"),
                    List.of("parseTimeDelta", "(format('{}h {}min', small, other))"),
                    List.of("parseReadableSize", "(format('{} KiB', fraction))"),
                    List.of("cutURLParameter", "(url, 'id')"),
                    List.of("port portRFC", "(format('http://{}:{}/', word, small))"),
                    List.of("IPv6NumToString", "(IPv4ToIPv6(address))"),
                    List.of("IPv6CIDRToRange", "(toIPv6(address), 110)"),
                    List.of("cutIPv6", "(IPv4ToIPv6(address), 0, 2)"),
                    List.of("MACNumToString", "(toUInt64(other))"),
                    List.of(
                            "JSONAllPaths JSONAllPathsWithTypes JSONDynamicPaths JSONDynamicPathsWithTypes JSONSharedDataPaths JSONSharedDataPathsWithTypes toString",
                            "(CAST(document AS JSON))"),
                    List.of("dynamicType", "(CAST(word AS Dynamic))", "(CAST(other AS Dynamic))"),
                    List.of("variantType", "(CAST(word AS Variant(String, Array(UInt8))))"),
                    List.of(
                            "flattenTuple tupleToNameValuePairs",
                            "(CAST((small, small) AS Tuple(a UInt64, b UInt64)))"),
                    List.of(
                            "addTupleOfIntervals subtractTupleOfIntervals",
                            "(day, (INTERVAL 1 DAY, INTERVAL 2 MONTH))"),
                    List.of("arrayLastIndex", "(x -> x % 2 = 0, numbers)"),
                    List.of("parseDateTime64", "(toString(toDateTime64(seen, 6)))"),
                    List.of(
                            "wkt",
                            "(readWKTRing(format('POLYGON((0 0,0 {},2 2,0 0))', small)))",
                            "(readWKTLineString(format('LINESTRING(0 0,1 {})', small)))"),
                    List.of(
                            "ULIDStringToDateTime",
                            "(concat('01GNB2S2FGN2P93QPXDNB4EN2', toString(small % 10)))"),
                    List.of(
                            "UUIDv7ToDateTime",
                            "(toUUID(concat('018f05c9-4ab8-7b86-b64e-c9f03fbd45d', toString(small % 10))))"),
                    List.of(
                            "JSON_EXISTS JSON_VALUE JSON_QUERY",
                            "(document, '$.user.name')",
                            "(document, '$.tags[*]')"),
                    List.of(
                            "sipHash64Keyed sipHash128Keyed sipHash128ReferenceKeyed",
                            "((toUInt64(1), toUInt64(other)), word)"),
                    List.of("UUIDNumToString", "(UUIDToNum(toUUID(uuid_text)))"),
                    List.of(
                            "snowflakeIDToDateTime snowflakeIDToDateTime64",
                            "(toUInt64(other) * 7000000000000)"));

    private ComposedCalls() {}

    static List<String> all() {
        return FAMILIES.stream()
                .flatMap(family ->
                        Stream.of(family.getFirst().split(" "))
                                .flatMap(name ->
                                        family.stream().skip(1).map(arguments -> name + arguments)))
                .toList();
    }
}
