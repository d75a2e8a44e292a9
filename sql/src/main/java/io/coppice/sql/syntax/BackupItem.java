package io.coppice.sql.syntax;

import java.util.List;

/// What a BACKUP or a RESTORE names. Without AS, `as` equals the name.
public sealed interface BackupItem {
    /// All databases but some, and what belongs to the server, such as its users.
    record All(List<String> except) implements BackupItem {}

    record Database(String name, String as) implements BackupItem {}

    record Table(TableName name, TableName as) implements BackupItem {}
}
