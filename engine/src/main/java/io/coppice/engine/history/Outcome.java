package io.coppice.engine.history;

import io.coppice.engine.schedule.Progress;

/// What a statement did, as far as it got.
public record Outcome(Progress progress, long resultRows, long writtenRows, long peakMemory) {}
