package io.coppice.embedded.jdbc;

import io.coppice.core.function.system.Release;
import io.coppice.sql.syntax.Quoting;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The product, and its databases (as schemas), tables and columns.
abstract class JdbcMetaData extends JdbcObject implements DatabaseMetaData {
    private final JdbcConnection connection;
    private final String url;

    JdbcMetaData(JdbcConnection connection, String url) {
        this.connection = connection;
        this.url = url;
    }

    private static String like(@Nullable String pattern) {
        return pattern == null ? "%" : pattern;
    }

    @Override
    public ResultSet getSchemas(@Nullable String catalog, @Nullable String schemas)
            throws SQLException {
        return connection.lookUp(
                "SELECT name AS TABLE_SCHEM, NULL AS TABLE_CATALOG FROM system.databases WHERE name LIKE ? ORDER BY name",
                like(schemas));
    }

    @Override
    public ResultSet getTables(
            @Nullable String catalog,
            @Nullable String schemas,
            @Nullable String tables,
            String @Nullable [] types)
            throws SQLException {
        return connection.lookUp(
                """
                SELECT NULL AS TABLE_CAT, database AS TABLE_SCHEM, name AS TABLE_NAME,
                    multiIf(engine = 'System', 'SYSTEM TABLE', engine LIKE '%View', 'VIEW', 'TABLE') AS TABLE_TYPE,
                    comment AS REMARKS, NULL AS TYPE_CAT, NULL AS TYPE_SCHEM, NULL AS TYPE_NAME,
                    NULL AS SELF_REFERENCING_COL_NAME, NULL AS REF_GENERATION
                FROM system.tables WHERE database LIKE ? AND name LIKE ? AND (? OR has(?, TABLE_TYPE))
                ORDER BY TABLE_TYPE, database, name
                """,
                like(schemas),
                like(tables),
                types == null,
                types == null ? List.of("") : List.of(types));
    }

    @Override
    public ResultSet getColumns(
            @Nullable String catalog,
            @Nullable String schemas,
            @Nullable String tables,
            @Nullable String columns)
            throws SQLException {
        String code =
                JdbcColumns.TYPES.stream()
                        .map(type ->
                                "match(type, "
                                        + Quoting.string(type.getKey())
                                        + "), "
                                        + type.getValue())
                        .collect(Collectors.joining(", ", "multiIf(", ", " + Types.OTHER + ")"));
        return connection.lookUp(
                """
                SELECT NULL AS TABLE_CAT, database AS TABLE_SCHEM, table AS TABLE_NAME, name AS COLUMN_NAME,
                    CODE AS DATA_TYPE, type AS TYPE_NAME,
                    toInt32OrNull(extract(type, 'Decimal.([0-9]+)')) AS COLUMN_SIZE, NULL AS BUFFER_LENGTH,
                    toInt32OrNull(extract(type, 'Decimal.[0-9]+, ([0-9]+)')) AS DECIMAL_DIGITS, 10 AS NUM_PREC_RADIX,
                    match(type, '^(LowCardinality.)?Nullable') AS NULLABLE, comment AS REMARKS,
                    nullIf(default_expression, '') AS COLUMN_DEF, NULL AS SQL_DATA_TYPE, NULL AS SQL_DATETIME_SUB,
                    NULL AS CHAR_OCTET_LENGTH, position AS ORDINAL_POSITION, if(NULLABLE, 'YES', 'NO') AS IS_NULLABLE,
                    NULL AS SCOPE_CATALOG, NULL AS SCOPE_SCHEMA, NULL AS SCOPE_TABLE, NULL AS SOURCE_DATA_TYPE,
                    'NO' AS IS_AUTOINCREMENT, 'NO' AS IS_GENERATEDCOLUMN
                FROM system.columns WHERE database LIKE ? AND table LIKE ? AND name LIKE ?
                ORDER BY database, table, position
                """
                        .replace("CODE", code),
                like(schemas),
                like(tables),
                like(columns));
    }

    @Override
    public ResultSet getSchemas() throws SQLException {
        return getSchemas(null, null);
    }

    @Override
    public ResultSet getCatalogs() throws SQLException {
        return connection.lookUp("SELECT '' AS TABLE_CAT LIMIT 0");
    }

    @Override
    public ResultSet getTableTypes() throws SQLException {
        return connection.lookUp(
                "SELECT arrayJoin(['SYSTEM TABLE', 'TABLE', 'VIEW']) AS TABLE_TYPE");
    }

    @Override
    public Connection getConnection() {
        return connection;
    }

    @Override
    public String getURL() {
        return url;
    }

    @Override
    public String getUserName() {
        return "default";
    }

    @Override
    public String getDatabaseProductName() {
        return "Coppice";
    }

    @Override
    public String getDatabaseProductVersion() {
        return Release.VERSION;
    }

    @Override
    public int getDatabaseMajorVersion() {
        return CoppiceDriver.versionPart(0);
    }

    @Override
    public int getDatabaseMinorVersion() {
        return CoppiceDriver.versionPart(1);
    }

    @Override
    public String getDriverName() {
        return "Coppice";
    }

    @Override
    public String getDriverVersion() {
        return Release.VERSION;
    }

    @Override
    public int getDriverMajorVersion() {
        return CoppiceDriver.versionPart(0);
    }

    @Override
    public int getDriverMinorVersion() {
        return CoppiceDriver.versionPart(1);
    }

    @Override
    public int getJDBCMajorVersion() {
        return 4;
    }

    @Override
    public int getJDBCMinorVersion() {
        return 3;
    }

    @Override
    public String getIdentifierQuoteString() {
        return "`";
    }

    @Override
    public String getSearchStringEscape() {
        return "\\";
    }

    @Override
    public boolean supportsTransactions() {
        return true;
    }

    @Override
    public boolean supportsBatchUpdates() {
        return true;
    }

    @Override
    public boolean supportsGetGeneratedKeys() {
        return false;
    }

    @Override
    public boolean supportsSavepoints() {
        return false;
    }

    @Override
    public boolean supportsResultSetType(int type) {
        return type == ResultSet.TYPE_FORWARD_ONLY;
    }

    @Override
    public int getDefaultTransactionIsolation() {
        return Connection.TRANSACTION_REPEATABLE_READ;
    }
}
