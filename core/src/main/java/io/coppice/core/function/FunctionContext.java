package io.coppice.core.function;

import java.time.Instant;
import java.time.ZoneId;

/// What a statement fixes for all its function calls.
public record FunctionContext(ZoneId sessionZone, Instant now, String database) {
    /// For binding what reads neither the clock nor the current database.
    public static FunctionContext inZone(ZoneId zone) {
        return new FunctionContext(zone, Instant.EPOCH, "");
    }
}
