package io.coppice.bench.sweep;

import java.util.List;

/// The calls whose answers are not compared: those that are random, approximate or in no fixed
/// order, and those that `docs/functions.md` lists as different on purpose.
final class KnownDifferences {
    private static final List<String> CALLS =
            List.of(
                    "(rand|generateUUID|generateSnowflake|now|arrayShuffle|arrayRandomSample).*",
                    "(arrayUnion|arraySymmetricDifference|multiMatchA..Ind|bitmapBuild|indexOfAssumeSorted).*",
                    "(topK|approx_top_k|quantiles?(TDigest|DD)|skew|kurt|greatCircle|geoDistance).*",
                    "(netloc|fromDaysSinceYearZero|arrayJaccardIndex|mapPopulateSeries).*",
                    "(toUInt8OrDefault\\((day|seen)|concatAssumeInjective\\(numbers|tryBase32Decode\\(few).*",
                    "(any|groupUniqArray).*",
                    "modulo.*\\(price.*",
                    "(bitmapMax\\(subBitmap|pointInPolygon\\(\\(weight).*",
                    "arrayAvg.*",
                    "wkt.readWKTLineString.*",
                    "(ngramDistance|ngramSearch|farmHash64|toColumnTypeName|partitionId).*",
                    "JSONExtractU?Int\\(document, small.*",
                    "toTimeOr.*\\(digits.*");

    private KnownDifferences() {}

    static boolean covers(String call) {
        return CALLS.stream().anyMatch(call::matches);
    }
}
