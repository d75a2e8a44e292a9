package io.coppice.engine.advise;

import io.coppice.storage.schema.TableSchema;

/// A change that could be made.
///
/// @param what how the reason names it, such as "Clustering by (a, b)"
/// @param schema the table's after the change
/// @param intricacy how much there is to it. Of two that read about the same, the plainer is
///   advised.
record Candidate(
        Advice.Kind kind, String statement, String what, TableSchema schema, int intricacy) {}
