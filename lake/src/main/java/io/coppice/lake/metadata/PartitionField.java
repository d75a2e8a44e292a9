package io.coppice.lake.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import io.coppice.core.type.DataType;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// One value of a partition: a transform of a source column.
///
/// @param source the column's id, or -1 if the transform takes several
/// @param transform its name without the parameter, such as `bucket`
/// @param parameter the number of buckets or the width, or 0
public record PartitionField(int source, String transform, int parameter) {
    private static final Pattern WITH_PARAMETER =
            Pattern.compile("(bucket|truncate)\\[([1-9]\\d{0,8})]");

    static PartitionField of(JsonNode json) {
        JsonNode sources = json.path("source-ids");
        int source =
                sources.size() > 1 ? -1 : json.path("source-id").asInt(sources.path(0).asInt(-1));
        String transform = json.required("transform").asText().toLowerCase(Locale.ROOT);
        Matcher parts = WITH_PARAMETER.matcher(transform);
        return parts.matches()
                ? new PartitionField(source, parts.group(1), Integer.parseInt(parts.group(2)))
                : new PartitionField(source, transform, 0);
    }

    /// The type of its values, given the source's.
    public DataType resultType(DataType sourceType) {
        return transform.equals("identity") || transform.equals("truncate")
                ? sourceType
                : DataType.INT32;
    }
}
