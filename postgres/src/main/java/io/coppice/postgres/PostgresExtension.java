package io.coppice.postgres;

import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.FunctionProvider;
import io.coppice.engine.spi.TableProvider;
import io.coppice.postgres.catalog.PostgresCatalog;
import io.coppice.postgres.catalog.PostgresFunctions;
import java.util.List;

/// Adds PostgreSQL's catalog and functions to an engine. Every port then has them, and
/// [PostgresServer] needs them.
public final class PostgresExtension implements Extension {
    @Override
    public List<TableProvider> tableProviders() {
        return List.of(new PostgresCatalog());
    }

    @Override
    public List<FunctionProvider> functionProviders() {
        return List.of(new PostgresFunctions());
    }
}
