package io.coppice.server.console;

import io.coppice.engine.session.Engine;
import java.util.Map;

/// The console's routes on one engine. Each asks for the user's name and password.
public final class ConsoleRoutes implements AutoCloseable {
    private final Uploads uploads;
    private final Map<String, Route> byPath;

    public ConsoleRoutes(Engine engine) {
        uploads = new Uploads(engine.directory().resolve("uploads"));
        SavedRoutes saved = new SavedRoutes(engine.services().store());
        ImportRoutes imports = new ImportRoutes(engine, uploads);
        byPath =
                Map.of(
                        "/console/saved/list", saved::list,
                        "/console/saved/save", saved::save,
                        "/console/saved/delete", saved::delete,
                        "/console/import/upload", imports::upload,
                        "/console/import/inspect", imports::inspect,
                        "/console/import/run", imports::run,
                        "/console/import/progress", imports::progress,
                        "/console/import/discard", imports::discard);
    }

    public Map<String, Route> byPath() {
        return byPath;
    }

    /// Deletes the uploads that nobody has used for a while.
    public void sweep() {
        uploads.sweep();
    }

    @Override
    public void close() {
        uploads.close();
    }
}
