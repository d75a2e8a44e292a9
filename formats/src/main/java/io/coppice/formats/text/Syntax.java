package io.coppice.formats.text;

/// How records and values are spelled.
public enum Syntax {
    CSV,
    TSV,
    TSKV,
    LINE,
    REGEXP,
    JSON,
    JSON_COMPACT,
    VALUES,
    ROW_BINARY,
    ROW_BINARY_WITH_DEFAULTS,
    NATIVE,
    ARROW,
    AVRO,
    PARQUET,
    /// An Excel workbook, whose sheet becomes CSV before it is cut into records.
    WORKBOOK
}
