package io.coppice.io;

/// The bytes of a file from `start` up to, but without, `end`.
public record ByteRange(long start, long end) {}
