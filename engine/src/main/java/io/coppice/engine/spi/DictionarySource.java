package io.coppice.engine.spi;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/// Reads the rows of dictionaries from another system. Only an administrator may create such a
/// dictionary.
public interface DictionarySource {
    /// Checks the options of a new dictionary, and gives those to store. They show to users, and so
    /// hold no password.
    SequencedMap<String, String> kept(SequencedMap<String, String> options);

    /// All rows, with each value as a `Nullable(String)` that converts to its column's type.
    Batch read(Map<String, String> options, List<Field> columns, PlanningContext context);
}
