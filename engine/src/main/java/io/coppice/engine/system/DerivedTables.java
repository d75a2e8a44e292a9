package io.coppice.engine.system;

import static java.util.Objects.requireNonNull;

import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.lookup.LoadedDictionaries;
import io.coppice.sql.syntax.DictionarySyntax;
import io.coppice.sql.syntax.Refresh;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// `system.dictionaries`, `system.view_refreshes` and `system.detached_tables`.
final class DerivedTables {
    private record DictionaryRow(
            TableDefinition table,
            DictionarySyntax syntax,
            Optional<LoadedDictionaries.Loaded> loaded) {
        List<String> columns(boolean ofKey, Function<TableSyntax.ColumnDefinition, String> text) {
            return syntax.attributes().stream()
                    .filter(column -> syntax.key().contains(column.name()) == ofKey)
                    .map(text)
                    .toList();
        }
    }

    private record RefreshRow(TableDefinition view, Refresh refresh) {}

    private DerivedTables() {}

    private static <R> SystemTable<R> over(
            String name, BiFunction<TableDefinition, SystemState, Stream<R>> rows) {
        return new SystemTable<>(
                name,
                state ->
                        state.catalog().tables().stream()
                                .flatMap(table -> rows.apply(table.definition(), state))
                                .toList());
    }

    static SystemTable<?> dictionaries() {
        Function<TableSyntax.ColumnDefinition, String> type =
                column -> SqlText.of(requireNonNull(column.type()));
        return over(
                        "dictionaries",
                        (table, state) ->
                                Stream.ofNullable(Declarations.dictionary(table))
                                        .map(syntax ->
                                                new DictionaryRow(
                                                        table,
                                                        syntax,
                                                        state.dictionaries()
                                                                .find(table.id())
                                                                .filter(_ ->
                                                                        state.catalog()
                                                                                .readsWhole(
                                                                                        table)))))
                .text("database", row -> row.table.database())
                .text("name", row -> row.table.name())
                .uuid("uuid", row -> row.table.id())
                .text("status", row -> row.loaded.isPresent() ? "LOADED" : "NOT_LOADED")
                .text(
                        "type",
                        row ->
                                Arrays.stream(row.syntax.layout().split("_", -1))
                                        .map(word ->
                                                word.charAt(0)
                                                        + word.substring(1)
                                                                .toLowerCase(Locale.ROOT))
                                        .collect(Collectors.joining()))
                .texts("key.names", row -> row.columns(true, TableSyntax.ColumnDefinition::name))
                .texts("key.types", row -> row.columns(true, type))
                .texts(
                        "attribute.names",
                        row -> row.columns(false, TableSyntax.ColumnDefinition::name))
                .texts("attribute.types", row -> row.columns(false, type))
                .count(
                        "bytes_allocated",
                        row -> row.loaded.map(loaded -> loaded.rows().byteSize()).orElse(0L))
                .count(
                        "element_count",
                        row -> row.loaded.map(loaded -> loaded.rows().count()).orElse(0))
                .text("source", row -> row.syntax.source())
                .count("lifetime_min", row -> row.syntax.lifetime())
                .count("lifetime_max", row -> row.syntax.lifetime())
                .time(
                        "last_successful_update_time",
                        row -> row.loaded.map(LoadedDictionaries.Loaded::at).orElse(Instant.EPOCH))
                .real(
                        "loading_duration",
                        row ->
                                row.loaded
                                        .map(loaded -> (double) loaded.took().toMillis() / 1000)
                                        .orElse(0.0))
                // A load that fails is the error of the statement that needed it.
                .text("last_exception", _ -> "")
                .text("comment", row -> Declarations.comment(row.table));
    }

    static SystemTable<?> refreshes() {
        return over(
                        "view_refreshes",
                        (view, _) ->
                                Stream.ofNullable(Declarations.refresh(view))
                                        .map(refresh -> new RefreshRow(view, refresh)))
                .text("database", row -> row.view.database())
                .text("view", row -> row.view.name())
                .uuid("uuid", row -> row.view.id())
                .text("status", row -> Declarations.isPaused(row.view) ? "Disabled" : "Scheduled")
                .time("last_success_time", row -> Declarations.refreshed(row.view))
                .time(
                        "next_refresh_time",
                        row -> row.refresh.next(Declarations.refreshed(row.view)));
    }

    static SystemTable<TableDefinition> detachedTables() {
        return new SystemTable<>(
                        "detached_tables",
                        state ->
                                state.catalog().snapshot().tables().stream()
                                        .map(TableVersion::definition)
                                        .filter(table ->
                                                Declarations.isDetached(table)
                                                        && state.catalog().sees(table)
                                                        && state.catalog().shows(table.database()))
                                        .toList())
                .text("database", TableDefinition::database)
                .text("table", TableDefinition::name)
                .uuid("uuid", TableDefinition::id)
                .flag("is_permanently", _ -> true);
    }
}
