package io.coppice.core.type;

/// A named, typed column of a result or a file.
public record Field(String name, DataType type) {}
