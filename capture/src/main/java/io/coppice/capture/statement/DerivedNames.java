package io.coppice.capture.statement;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Listed;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The names of a capture's source that have no stored table here: its views and its partitions.
record DerivedNames(CaptureState state) {
    /// No stored table has an id this high.
    private static final long FIRST_ID = 1 << 27;

    record Partition(FollowedTable parent, SourceTable.Leaf leaf) {}

    Optional<Partition> partition(String name) {
        // The table's own name is after the schema's, but either may have a dot.
        return IntStream.rangeClosed(0, name.length())
                .filter(at -> at == 0 || name.charAt(at - 1) == '.')
                .boxed()
                .flatMap(at -> state.tablesWith(name.substring(at)))
                .flatMap(DerivedNames::partitions)
                .filter(partition -> partition.leaf.name().local().equals(name))
                .findFirst();
    }

    private static Stream<Partition> partitions(FollowedTable table) {
        return table.source().leaves().stream()
                .filter(_ ->
                        table.source().partitioned()
                                && table.status() != FollowedTable.Status.DROPPED)
                .map(leaf -> new Partition(table, leaf));
    }

    Optional<Environment.StoredView> view(String name) {
        return state.view(name)
                .map(query -> {
                    Dialect dialect = Dialect.named(Dialect.STANDARD);
                    try {
                        // Canonical text has no ONLY, and so could not refuse it for a table with
                        // children.
                        if (dialect.tokens(query, Position.START).stream()
                                .anyMatch(token -> token.getType() == SqlParser.ONLY_TABLE)) {
                            throw new CoppiceException(
                                    ErrorCode.NOT_IMPLEMENTED, "It reads a table with ONLY");
                        }
                        if (Parser.command(query, dialect).statement()
                                instanceof Statement.Select select) {
                            return new Environment.StoredView(
                                    state.database(), SqlText.of(select.query()), dialect);
                        }
                        throw new CoppiceException(ErrorCode.SYNTAX_ERROR, "It is no query");
                    } catch (CoppiceException failure) {
                        throw new CoppiceException(
                                ErrorCode.NOT_IMPLEMENTED,
                                "The source's view "
                                        + name
                                        + " cannot be read here. "
                                        + failure.getMessage(),
                                failure);
                    }
                });
    }

    /// The views that can be read here.
    Stream<Listed> listedViews(Predicate<TableName> binds) {
        return state.viewNames().stream()
                .filter(name ->
                        state.snapshot().table(state.database(), name) == null
                                && binds.test(
                                        new TableName(state.database(), name, Position.START)))
                .map(name ->
                        listed(
                                name,
                                TableSchema.NONE,
                                Declarations.ofView(view(name).orElseThrow(), null),
                                List.of()));
    }

    Stream<Listed> listedPartitions() {
        return state.tables().stream()
                .flatMap(DerivedNames::partitions)
                .filter(partition ->
                        state.snapshot().table(state.database(), partition.leaf.name().local())
                                == null)
                .map(partition -> {
                    TableDefinition parent =
                            requireNonNull(
                                            state.snapshot()
                                                    .table(partition.parent.stored().current()))
                                    .definition();
                    return listed(
                            partition.leaf.name().local(),
                            parent.schema(),
                            parent.properties(),
                            partition.parent.source().primaryKeyNames());
                });
    }

    private Listed listed(
            String name, TableSchema schema, Map<String, String> properties, List<String> key) {
        long id =
                FIRST_ID
                        + (Hashing.xxh3_64().hashCharsToLong(state.database() + "." + name)
                                & (FIRST_ID - 1));
        return new Listed(
                TableVersion.of(
                        new TableDefinition(id, state.database(), name, schema, properties),
                        List.of()),
                true,
                key);
    }
}
