package io.coppice.engine.spi;

import java.time.Instant;

/// How far the tables of a capture have come.
///
/// @param mark differs after each commit that changes their rows
/// @param time the source's time that they show
public record StreamPosition(String mark, Instant time) {}
