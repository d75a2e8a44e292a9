package io.coppice.engine.statement;

import io.coppice.core.type.Field;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.ResultWriter;
import java.io.InputStream;
import java.util.List;

/// The other end of one statement: where its data comes from, and where its result goes.
public interface Client {
    /// The statement has begun. Any thread may now watch its progress, or cancel it.
    void started(QueryContext query);

    /// The data of an INSERT. No other statement asks for it.
    InputStream data();

    /// Called once by a statement that has a result, before its first row.
    ResultWriter result(List<Field> fields, FormatSettings settings);
}
