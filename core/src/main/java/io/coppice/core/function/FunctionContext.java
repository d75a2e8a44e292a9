package io.coppice.core.function;

import java.time.Instant;
import java.time.ZoneId;

/// What a statement fixes for all its function calls.
public record FunctionContext(ZoneId sessionZone, Instant now, String database) {}
