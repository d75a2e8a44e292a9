package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import java.util.List;
import java.util.function.Function;

/// Rows in memory that are found by their key.
public interface Lookup {
    /// The name of the calls that search a dictionary. Their arguments are the key, and then as
    /// strings the database, the name and the column, which is empty for [#has].
    String IN_DICTIONARY = "_searchDictionary";

    /// The same for a table with the engine Join.
    String IN_JOIN = "_searchJoin";

    /// Such a call from another server, bound to this one's rows of that name.
    static Expression restore(
            String function, List<Expression> arguments, Environment environment) {
        List<Expression> key = arguments.subList(0, arguments.size() - 3);
        List<String> names =
                arguments.stream()
                        .skip(key.size())
                        .map(name -> ((Literal) name).stringValue())
                        .toList();
        TableName name = new TableName(names.get(0), names.get(1), Position.START);
        Lookup rows = environment.lookup(name, function.equals(IN_JOIN));
        Function<DataType, DataType> likeness =
                type -> type.isInteger() ? DataType.INT64 : type.bare();
        if (!rows.keyTypes().stream()
                        .map(likeness)
                        .toList()
                        .equals(key.stream().map(Expression::type).map(likeness).toList())
                || !(names.get(2).isEmpty() || rows.attributes().contains(names.get(2)))) {
            throw new CoppiceException(
                    ErrorCode.METADATA_MISMATCH,
                    name + " has other columns here than on the server that was asked");
        }
        return names.get(2).isEmpty() ? rows.has(key) : rows.get(names.get(2), key);
    }

    List<DataType> keyTypes();

    /// The columns outside the key.
    List<String> attributes();

    /// Whether a row has this key, whose parts have the lanes of the [#keyTypes].
    Expression has(List<Expression> key);

    /// A column of the row with this key, or else the column's default.
    Expression get(String attribute, List<Expression> key);
}
