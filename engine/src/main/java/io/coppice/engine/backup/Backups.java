package io.coppice.engine.backup;

import io.coppice.engine.access.SavedAccounts;
import io.coppice.engine.access.SavedPolicies;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.spi.BackupParticipant;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.BackupItem;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.backup.Backup;
import io.coppice.storage.backup.BackupPlace;
import io.coppice.storage.backup.BackupWriter;
import io.coppice.storage.backup.TableStates;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// BACKUP and CHECK BACKUP.
public final class Backups {
    /// The state of a backup with the row policies of its tables.
    static final String POLICIES = "backup/policies";

    /// The state with the users and roles: all, or those that the saved databases concern.
    static final String ACCOUNTS = "backup/accounts";

    private Backups() {}

    public static void backup(Statement.Backup backup, StatementContext context) {
        context.refuseInBlock("BACKUP");
        Catalog catalog = context.catalog();
        Set<String> databases = new LinkedHashSet<>();
        Map<Long, TableVersion> tables = new LinkedHashMap<>();
        Map<String, String> state = new TreeMap<>();
        for (BackupItem item : backup.items()) {
            switch (item) {
                case BackupItem.All all -> {
                    databases.addAll(databasesOf(all, catalog));
                    state.putAll(ServerObjects.definitions(catalog.snapshot()));
                }
                case BackupItem.Database database ->
                        databases.add(catalog.writableDatabase(database.name()));
                case BackupItem.Table named -> {
                    TableVersion table = catalog.tableOrView(named.name());
                    tables.put(table.id(), table);
                }
            }
        }
        for (String database : databases) {
            catalog.snapshot().tables(database).forEach(table -> tables.put(table.id(), table));
            participants(context)
                    .forEach(participant ->
                            state.putAll(
                                    participant.save(
                                            catalog.snapshot(), database, backup.withSecrets())));
        }
        SavedAccounts accounts = new SavedAccounts(context.services().users().accounts());
        state.put(
                ACCOUNTS,
                (backup.items().stream().anyMatch(BackupItem.All.class::isInstance)
                                ? accounts
                                : accounts.concerning(
                                        databases.stream()
                                                .map(name -> new SavedAccounts.Move(name, name))
                                                .toList()))
                        .text(backup.withSecrets()));
        state.put(
                POLICIES,
                SavedPolicies.text(
                        accounts.accounts().policies().values().stream()
                                .filter(policy ->
                                        databases.contains(policy.database())
                                                || tables.values().stream()
                                                        .map(TableVersion::definition)
                                                        .anyMatch(table ->
                                                                policy.isOn(
                                                                        table.database(),
                                                                        table.name())))
                                .toList()));
        for (TableVersion table : tables.values()) {
            databases.add(table.definition().database());
            state.putAll(TableStates.of(catalog.snapshot(), table.id(), table.id()));
        }
        try (Places places = new Places(context)) {
            BackupPlace place = places.open(backup.place());
            try (Backup base = backup.base() == null ? null : places.read(backup.base(), null)) {
                place.begin(backup.withSecrets());
                new BackupWriter(context.writes().work(), place, base)
                        .write(databases, tables.values(), state);
            }
        }
        answer(backup.place(), "BACKUP_CREATED", context);
    }

    /// Fails unless a restore would find every byte as it was saved.
    public static void check(Statement.CheckBackup check, StatementContext context) {
        List<List<String>> rows = new ArrayList<>();
        if (!context.isDescribing()) {
            try (Places places = new Places(context);
                    Backup backup = places.read(check.place(), check.base())) {
                for (TableVersion table : backup.contents().tables()) {
                    table.allFiles().forEach(backup::check);
                    rows.add(
                            List.of(
                                    table.definition().database(),
                                    table.definition().name(),
                                    Long.toString(table.liveRows()),
                                    "OK"));
                }
            }
        }
        context.results().answerText(List.of("database", "table", "rows", "status"), rows);
    }

    static List<String> databasesOf(BackupItem.All all, Catalog catalog) {
        Set<String> leftOut =
                all.except().stream().map(catalog::database).collect(Collectors.toSet());
        return catalog.databases().stream()
                .filter(name -> !name.equals(Catalog.SYSTEM) && !leftOut.contains(name))
                .toList();
    }

    static List<BackupParticipant> participants(StatementContext context) {
        List<BackupParticipant> all = new ArrayList<>();
        for (Extension extension : context.services().extensions()) {
            all.addAll(extension.backupParticipants());
        }
        return all;
    }

    static void answer(Statement.Place place, String status, StatementContext context) {
        context.results()
                .answerText(List.of("id", "status"), List.of(List.of(Places.name(place), status)));
    }
}
