package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// What follows ON in GRANT or in a row policy: some tables, or without any a database, or without
/// that all databases, also those to come.
public record GrantScope(@Nullable String database, List<TableName> tables) {}
