package io.coppice.sql.syntax;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// A place in SQL text. Lines and columns count from 1.
public record Position(int line, int column) {
    public static final Position START = new Position(1, 1);

    /// An error that names this place.
    public CoppiceException error(ErrorCode code, String message) {
        return new CoppiceException(code, "Line " + line + ", column " + column + ": " + message);
    }
}
