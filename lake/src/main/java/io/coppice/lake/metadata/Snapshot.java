package io.coppice.lake.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/// The state of a table at one time.
///
/// @param json its entry in the metadata, which is missing if nothing was written yet
public record Snapshot(List<IcebergField> columns, JsonNode json) {
    private static final long GUESSED_ROWS = 1_000_000;

    public String description() {
        return json.isMissingNode()
                ? "no snapshot"
                : "snapshot " + json.path("snapshot-id").asLong();
    }

    public long estimatedRows() {
        return json.isMissingNode()
                ? 0
                : Math.max(0, json.path("summary").path("total-records").asLong(GUESSED_ROWS));
    }
}
