package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.BackupItem;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Builds one BACKUP, RESTORE or CHECK BACKUP.
final class BackupBuilder {
    private final Function<SqlParser.TableNameContext, TableName> tableNames;
    private final List<Setting> otherSettings;
    private Statement.@Nullable Place base;
    private boolean withSecrets;

    /// @param otherSettings takes the settings that any statement may have
    BackupBuilder(
            Function<SqlParser.TableNameContext, TableName> tableNames,
            List<Setting> otherSettings) {
        this.tableNames = tableNames;
        this.otherSettings = otherSettings;
    }

    Statement backup(SqlParser.BackupContext backup) {
        for (SqlParser.BackupItemContext item : backup.backupItems().backupItem()) {
            if (item.AS() != null) {
                throw Lexemes.position(item)
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "A backup keeps the names as they are. Give AS to RESTORE.");
            }
        }
        read(backup.backupSettings(), true);
        return new Statement.Backup(
                items(backup.backupItems()), place(backup.place()), base, withSecrets);
    }

    Statement restore(SqlParser.RestoreContext restore) {
        read(restore.backupSettings(), false);
        return new Statement.Restore(items(restore.backupItems()), place(restore.place()), base);
    }

    Statement check(SqlParser.CheckBackupContext check) {
        read(check.backupSettings(), false);
        return new Statement.CheckBackup(place(check.place()), base);
    }

    private List<BackupItem> items(SqlParser.BackupItemsContext items) {
        return items.ALL() != null
                ? List.of(
                        new BackupItem.All(items.identifier().stream().map(Lexemes::name).toList()))
                : items.backupItem().stream().map(this::item).toList();
    }

    private BackupItem item(SqlParser.BackupItemContext item) {
        if (item.DATABASE() != null) {
            return new BackupItem.Database(
                    Lexemes.name(item.identifier(0)), Lexemes.name(item.identifier().getLast()));
        }
        return new BackupItem.Table(
                tableNames.apply(item.tableName(0)), tableNames.apply(item.tableName().getLast()));
    }

    private void read(SqlParser.@Nullable BackupSettingsContext settings, boolean writes) {
        if (settings == null) {
            return;
        }
        for (SqlParser.BackupSettingContext given : settings.backupSetting()) {
            Setting plain =
                    given.setting() == null
                            ? null
                            : QueryBuilder.settings(List.of(given.setting())).getFirst();
            String name = plain == null ? Lexemes.name(given.identifier()) : plain.name();
            if (name.equals("base_backup") != (plain == null)) {
                throw Lexemes.position(given)
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "The setting base_backup, and no other, takes a place, as in base_backup = File('monday').");
            }
            if (plain == null) {
                base = place(given.place());
            } else if (writes && name.equals("include_secrets")) {
                if (!plain.value().matches("[01]")) {
                    throw plain.position()
                            .error(
                                    ErrorCode.BAD_ARGUMENTS,
                                    "The setting include_secrets takes 0 or 1.");
                }
                withSecrets = plain.value().equals("1");
            } else {
                otherSettings.add(plain);
            }
        }
    }

    static Statement.Place place(SqlParser.PlaceContext place) {
        return new Statement.Place(
                Lexemes.word(place.identifier()),
                place.STRING().stream().map(Lexemes::text).toList(),
                Lexemes.position(place));
    }
}
