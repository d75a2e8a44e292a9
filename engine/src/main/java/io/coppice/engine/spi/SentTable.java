package io.coppice.engine.spi;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import java.util.List;

/// Rows that a client has sent along with a statement, which reads them as a table.
public record SentTable(List<Field> fields, Batch rows) {}
