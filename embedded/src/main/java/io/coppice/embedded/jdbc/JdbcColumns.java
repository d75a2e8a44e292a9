package io.coppice.embedded.jdbc;

import io.coppice.embedded.Result;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Date;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// The columns of a result.
abstract class JdbcColumns extends JdbcObject implements ResultSetMetaData {
    /// JDBC's types, by a pattern for the names of ours. The first that matches counts.
    static final List<Map.Entry<String, Integer>> TYPES =
            List.of(
                    type("Array", Types.ARRAY),
                    type("Tuple|Map|AggregateFunction|UUID", Types.OTHER),
                    type("Bool", Types.BOOLEAN),
                    type("UInt64", Types.NUMERIC),
                    type("Int64|UInt32", Types.BIGINT),
                    type("U?Int\\d+", Types.INTEGER),
                    type("Float32", Types.REAL),
                    type("Float64", Types.DOUBLE),
                    type("Decimal", Types.DECIMAL),
                    type("Date|Date32|date", Types.DATE),
                    type("DateTime|DateTime64|timestamp", Types.TIMESTAMP),
                    type("\\w+", Types.VARCHAR));

    private final List<Result.Column> columns;

    JdbcColumns(List<Result.Column> columns) {
        this.columns = columns;
    }

    private static Map.Entry<String, Integer> type(String names, int code) {
        return Map.entry(
                "^(Nullable\\(|LowCardinality\\(|SimpleAggregateFunction\\(\\w+, )*("
                        + names
                        + ")\\b",
                code);
    }

    static Class<?> classOf(Result.Column column) {
        Class<?> type = column.javaType();
        return type == LocalDate.class
                ? Date.class
                : type == OffsetDateTime.class
                        ? Timestamp.class
                        : type == BigInteger.class
                                ? BigDecimal.class
                                : column.type().startsWith("Array") ? Array.class : type;
    }

    private Result.Column at(int column) throws SQLException {
        if (column < 1 || column > columns.size()) {
            throw new SQLException("The result has no column " + column, "07009");
        }
        return columns.get(column - 1);
    }

    @Override
    public int getColumnType(int column) throws SQLException {
        String name = at(column).type();
        return TYPES.stream()
                .filter(type -> Pattern.compile(type.getKey()).matcher(name).find())
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    @Override
    public int getColumnCount() {
        return columns.size();
    }

    @Override
    public String getColumnName(int column) throws SQLException {
        return at(column).name();
    }

    @Override
    public String getColumnLabel(int column) throws SQLException {
        return at(column).name();
    }

    @Override
    public String getColumnTypeName(int column) throws SQLException {
        return at(column).type();
    }

    @Override
    public String getColumnClassName(int column) throws SQLException {
        return classOf(at(column)).getName();
    }

    @Override
    public int getPrecision(int column) throws SQLException {
        return at(column).precision();
    }

    @Override
    public int getScale(int column) throws SQLException {
        return at(column).scale();
    }

    @Override
    public int isNullable(int column) throws SQLException {
        return at(column).nullable() ? columnNullable : columnNoNulls;
    }

    @Override
    public boolean isSigned(int column) throws SQLException {
        return Number.class.isAssignableFrom(at(column).javaType())
                && !at(column).type().contains("UInt");
    }

    @Override
    public String getTableName(int column) {
        return "";
    }

    @Override
    public String getSchemaName(int column) {
        return "";
    }

    @Override
    public String getCatalogName(int column) {
        return "";
    }

    @Override
    public boolean isAutoIncrement(int column) {
        return false;
    }

    @Override
    public boolean isReadOnly(int column) {
        return true;
    }
}
