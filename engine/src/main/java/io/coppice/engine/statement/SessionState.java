package io.coppice.engine.statement;

import io.coppice.engine.settings.Settings;
import io.coppice.storage.table.Store;

/// What lasts from one statement of a session to the next. USE and SET change it.
public final class SessionState {
    private final FileAccess files;
    private String database = Store.DEFAULT_DATABASE;
    private Settings settings = Settings.DEFAULT;

    public SessionState(FileAccess files) {
        this.files = files;
    }

    FileAccess files() {
        return files;
    }

    public String database() {
        return database;
    }

    public void use(String name) {
        database = name;
    }

    public Settings settings() {
        return settings;
    }

    public void change(Settings changed) {
        settings = changed;
    }
}
