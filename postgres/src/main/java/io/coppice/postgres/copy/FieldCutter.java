package io.coppice.postgres.copy;

/// Cuts the data of a COPY into fields.
interface FieldCutter {
    /// Adds the fields of the next row, one for each column, and says whether there was one.
    boolean cutRow(Fields out);
}
