package io.coppice.engine.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.task.Tasks;
import io.coppice.engine.access.Accounts;
import io.coppice.engine.access.User;
import io.coppice.engine.access.UserFile;
import io.coppice.engine.access.Users;
import io.coppice.engine.admin.AdminHandlers;
import io.coppice.engine.catalog.MoveRules;
import io.coppice.engine.ddl.DdlHandlers;
import io.coppice.engine.disk.DiskFile;
import io.coppice.engine.disk.DiskStatements;
import io.coppice.engine.dml.DmlHandlers;
import io.coppice.engine.inspect.InspectHandlers;
import io.coppice.engine.lookup.LoadedDictionaries;
import io.coppice.engine.projection.ProjectionStructure;
import io.coppice.engine.querylog.Processes;
import io.coppice.engine.querylog.QueryLog;
import io.coppice.engine.querylog.StatementTotals;
import io.coppice.engine.relation.BuiltInTables;
import io.coppice.engine.relation.ComputedEngines;
import io.coppice.engine.rollup.Rollups;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.QueryOptions;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.settings.Profiles;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.EngineServices;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.FileAccess;
import io.coppice.engine.statement.Extensions;
import io.coppice.engine.statement.Handlers;
import io.coppice.engine.statement.Leases;
import io.coppice.engine.statement.Services;
import io.coppice.engine.statement.SessionState;
import io.coppice.engine.tune.IndexStructure;
import io.coppice.engine.tune.Tuner;
import io.coppice.storage.backup.BucketPlace;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.LocalDisk;
import io.coppice.storage.table.Store;
import io.coppice.storage.transfer.Detached;
import io.coppice.storage.upkeep.Upkeep;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;

/// One open data directory.
///
/// ```java
/// try (Engine engine = Engine.open(directory)) {
///     Session session = engine.newSession(FileAccess.anywhere());
///     session.execute(Request.of(Script.of(text).next()), client);
/// }
/// ```
public final class Engine implements AutoCloseable {
    /// A process that ends soon does not wait for larger merges.
    private static final long SETTLED_BYTES = 64L << 20;

    private final Services services;
    private final Handlers handlers = new Handlers();

    private Engine(Store store, Users users) {
        Scheduler scheduler = Scheduler.forThisProcess();
        Processes processes = new Processes();
        services =
                new Services(
                        store,
                        scheduler,
                        new Upkeep(store, onFreeCores(scheduler, store)),
                        new Tuner(
                                store,
                                List.of(IndexStructure.KIND, ProjectionStructure.KIND),
                                processes::isBusy),
                        new Detached(store),
                        new QueryLog(),
                        processes,
                        new StatementTotals(),
                        users,
                        new Leases(store),
                        new LoadedDictionaries(),
                        new Extensions());
        SessionHandlers.register(handlers);
        InspectHandlers.register(handlers);
        DmlHandlers.register(handlers);
        DdlHandlers.register(handlers);
        AdminHandlers.register(handlers);
        DiskStatements.register(handlers);
        services.upkeep().moves().follow(MoveRules::of);
        services.upkeep().afterPurge(services.detached()::tidy);
        extend(new BuiltInTables(services.extensions()::systemTables));
        extend(new Rollups(services));
        extend(new ComputedEngines());
        extend(
                new Timetable(
                        store,
                        () ->
                                newBriefSession(
                                        FileAccess.within(
                                                store.directory().resolve("user_files")))));
    }

    /// Lets background merges use the cores that no query does.
    private static Tasks onFreeCores(Scheduler scheduler, Store store) {
        return (count, task) -> {
            try (QueryContext work =
                    new QueryContext(
                            scheduler,
                            store,
                            QueryOptions.DEFAULT,
                            FunctionContext.inZone(ZoneOffset.UTC))) {
                work.forEach(count, task);
            }
        };
    }

    /// Opens a directory, and creates it if it is missing.
    public static Engine open(Path directory) {
        return open(new LocalDisk(), directory);
    }

    public static Engine open(Disk disk, Path directory) {
        // Opening the store tidies the directory, so a file that is too new is refused before. Only
        // the store's lock makes what is read final.
        UserFile userFile = new UserFile(directory);
        Accounts _ = userFile.read();
        new DiskFile(directory).check();
        Store store = Store.open(disk, directory);
        Engine engine;
        try {
            new DiskFile(directory).load(store.cold());
            engine = new Engine(store, new Users(userFile));
        } catch (CoppiceException failure) {
            store.close();
            throw failure;
        }
        TemporaryDatabases.drop(store, _ -> true);
        try {
            engine.services.detached().recover();
            BucketPlace.recover(store);
        } catch (CoppiceException failure) {
            System.getLogger(Engine.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot tidy the detached parts yet: " + failure.getMessage());
        }
        return engine;
    }

    /// Adds a later module, before any statement runs. The engine closes it.
    public void extend(Extension extension) {
        extension.register(handlers.forExtensions());
        services.extensions().add(extension);
    }

    public Services services() {
        return services;
    }

    /// The part of [#services()] that an extension may use.
    public EngineServices extensionServices() {
        return services;
    }

    /// Flushes, merges, expires rows and tunes in the background from now on, and starts the
    /// extensions. A short-lived process calls [#settle()] instead.
    public void startMerges() {
        services.upkeep().start();
        services.tuner().start();
        services.extensions().forEach(Extension::start);
    }

    /// Runs the flushes and the small merges that are due, on this thread.
    public void settle() {
        services.upkeep().settle(SETTLED_BYTES, Instant.now());
    }

    public Users users() {
        return services.users();
    }

    public Path directory() {
        return services.store().directory();
    }

    /// A session of the directory's owner, who may do anything. The caller closes it.
    public EngineSession newSession(FileAccess files) {
        return newSession(User.OWNER, files);
    }

    /// A session for any number of statements. The caller closes it.
    public EngineSession newSession(User user, FileAccess files) {
        return new EngineSession(
                services, handlers, new SessionState(user, files, true, initialSettings(user)));
    }

    /// The owner's session for one statement.
    public EngineSession newBriefSession(FileAccess files) {
        return newBriefSession(User.OWNER, files);
    }

    /// A session for one statement, which needs no closing.
    public EngineSession newBriefSession(User user, FileAccess files) {
        return new EngineSession(
                services, handlers, new SessionState(user, files, false, initialSettings(user)));
    }

    private Settings initialSettings(User user) {
        return Settings.DEFAULT.with(
                new Profiles(services.store().peek()).expanded(user.limits().defaults()));
    }

    /// Releases the directory. No statement may be running.
    @Override
    public void close() {
        services.extensions().forEach(Extension::close);
        services.leases().close();
        services.tuner().close();
        services.upkeep().close();
        services.scheduler().close();
        services.store().close();
    }
}
