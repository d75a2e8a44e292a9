package io.coppice.engine.statement;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.List;

/// Reads the columns that a table function is given, such as `'id UInt32, name String'`.
public final class Structures {
    private Structures() {}

    public static List<Field> of(String text) {
        try {
            Statement.CreateTable create =
                    (Statement.CreateTable)
                            Parser.command("CREATE TABLE t (\n" + text + "\n)").statement();
            List<Field> fields = new ArrayList<>();
            for (var column : create.definition().columns()) {
                if (column.type() == null
                        || column.defaultValue() != null
                        || fields.stream().anyMatch(field -> field.name().equals(column.name()))) {
                    throw new CoppiceException(
                            ErrorCode.BAD_ARGUMENTS,
                            "The column "
                                    + column.name()
                                    + " needs a name of its own, a type and no DEFAULT");
                }
                fields.add(
                        new Field(
                                column.name(),
                                TypeResolver.column(
                                        column.type(),
                                        column.nullability(),
                                        TypeResolver.Usage.CLICKHOUSE_TABLE)));
            }
            return fields;
        } catch (CoppiceException failure) {
            String cause = failure.getMessage().replaceFirst("^Line \\d+, column \\d+: ", "");
            throw new CoppiceException(
                    failure.code(),
                    "A structure is a list such as 'id UInt32, name String'. " + cause,
                    failure);
        }
    }
}
