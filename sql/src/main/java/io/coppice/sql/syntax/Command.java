package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// A statement with the settings that hold while it runs and the format of its result.
///
/// The SETTINGS of an INSERT and of the statement's outermost SELECT are moved here. Those of a
/// table or a view that is being created stay with it.
public record Command(Statement statement, List<Setting> settings, @Nullable String format) {}
