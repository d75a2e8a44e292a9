package io.coppice.engine.system;

import io.coppice.engine.catalog.Catalog;
import io.coppice.core.type.Field;
import java.util.function.Function;
import java.util.List;
import io.coppice.engine.history.QueryLog;
import io.coppice.engine.settings.Settings;
import io.coppice.storage.table.TableVersion;

/// All that system tables show, for one statement.
///
/// @param viewFields finds a view's columns, and throws if its query no longer binds
public record SystemState(Catalog catalog, Settings settings, QueryLog log, Function<TableVersion, List<Field>> viewFields) {}
