package io.coppice.formats.input;

import io.coppice.core.vector.Batch;
import java.util.BitSet;
import java.util.List;

/// The rows of one chunk.
///
/// @param omitted for each column, the rows that gave no value, and so hold their type's default
public record ParsedRows(Batch batch, List<BitSet> omitted) {}
