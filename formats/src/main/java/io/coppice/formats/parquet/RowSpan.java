package io.coppice.formats.parquet;

/// The rows of a row group from one up to another, which is left out.
public record RowSpan(long from, long to) {}
