package io.coppice.engine.disk;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.MoveRules;
import io.coppice.engine.statement.Handlers;
import io.coppice.engine.statement.StatementContext;
import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.cold.ColdDisk;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.cold.DiskDefinition;
import io.coppice.storage.file.Folders;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// CREATE, ALTER and DROP DISK, and the SYSTEM statements about moves and their cache.
public final class DiskStatements {
    private static final String CACHE_BYTES = "cache_bytes";
    private static final long LEAST_CACHE_BYTES = 1 << 20;

    private DiskStatements() {}

    public static void register(Handlers handlers) {
        DiskStatements statements = new DiskStatements();
        handlers.writing(Statement.SetDisk.class, statements::set);
        handlers.writing(Statement.ClaimDisk.class, statements::claim);
        handlers.writing(Statement.DropDisk.class, statements::drop);
        handlers.reading(
                Statement.DropDiskCaches.class, (_, context) -> cold(context).dropCaches());
        handlers.writing(
                Statement.SystemMoves.class,
                (moves, context) ->
                        context.services()
                                .upkeep()
                                .moves()
                                .setStopped(
                                        moves.table() == null
                                                ? null
                                                : context.throughView(moves.table()).id(),
                                        !moves.start()));
    }

    private static ColdTier cold(StatementContext context) {
        return context.services().store().cold();
    }

    private static DiskFile file(StatementContext context) {
        context.refuseInBlock("Changing a disk");
        return new DiskFile(context.services().store().directory());
    }

    private static DiskFile.Entry existing(String name, StatementContext context) {
        ColdDisk _ = cold(context).disk(name);
        return requireNonNull(file(context).read().get(name));
    }

    private synchronized void set(Statement.SetDisk set, StatementContext context) {
        DiskFile file = file(context);
        DiskFile.Entry old = set.alters() ? existing(set.name(), context) : null;
        if (!set.name().matches("[A-Za-z_][\\w-]{0,63}")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A disk's name has 1 to 64 letters, digits, '_' and '-', and starts with a letter or '_'");
        }
        if (old == null
                && (file.read().containsKey(set.name())
                        || set.name().equals(DiskDefinition.LOCAL))) {
            if (set.ifNotExists()) {
                return;
            }
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The disk " + set.name() + " already exists. Change it with ALTER DISK");
        }
        List<String> arguments = set.place().arguments();
        if (!set.place().kind().equalsIgnoreCase("S3")
                || !Set.of(1, 3, 4).contains(arguments.size())) {
            throw set.place()
                    .position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A disk is a folder of a bucket. Write S3('url') or S3('url', 'key id', 'secret key').");
        }
        S3Address address = S3Address.parse(arguments.getFirst());
        long cacheBytes = cacheBytes(set.settings(), old == null ? 0 : old.cacheBytes());
        new Folders(context.services().store().disk()).create(ColdTier.folder(file.directory()));
        // Objects without a definition may be another directory's.
        String owner =
                old != null
                        ? old.owner()
                        : cold(context).isInUse(set.name()) ? "-" : file.identity();
        save(
                new DiskFile.Entry(
                        set.name(),
                        address,
                        S3Login.of(arguments.subList(1, arguments.size())),
                        cacheBytes,
                        owner),
                context);
    }

    private static long cacheBytes(List<Setting> settings, long before) {
        long bytes = before;
        for (Setting setting : settings) {
            if (!setting.name().equals(CACHE_BYTES)) {
                throw setting.position()
                        .error(
                                ErrorCode.UNKNOWN_SETTING,
                                "A disk's only setting is " + CACHE_BYTES + ".");
            }
            bytes = setting.value().matches("[0-9]{1,18}") ? Long.parseLong(setting.value()) : -1;
            if (bytes != 0 && bytes < LEAST_CACHE_BYTES) {
                throw setting.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                CACHE_BYTES
                                        + " takes a number from "
                                        + LEAST_CACHE_BYTES
                                        + " on, or 0 for the default.");
            }
        }
        return bytes;
    }

    private synchronized void claim(Statement.ClaimDisk claim, StatementContext context) {
        DiskFile.Entry old = existing(claim.name(), context);
        new Folders(context.services().store().disk())
                .create(ColdTier.folder(file(context).directory()));
        save(
                new DiskFile.Entry(
                        old.name(),
                        old.address(),
                        old.login(),
                        old.cacheBytes(),
                        file(context).identity()),
                context);
    }

    private static void save(DiskFile.Entry entry, StatementContext context) {
        DiskFile file = file(context);
        cold(context).probe(file.definition(entry), context.query()::checkAlive);
        Map<String, DiskFile.Entry> all = file.read();
        all.put(entry.name(), entry);
        file.write(all.values());
        cold(context).define(file.definition(entry));
    }

    private synchronized void drop(Statement.DropDisk drop, StatementContext context) {
        DiskFile file = file(context);
        if (drop.ifExists() && !file.read().containsKey(drop.name())) {
            return;
        }
        DiskFile.Entry entry = existing(drop.name(), context);
        for (TableVersion table : context.catalog().snapshot().keptTables()) {
            boolean named = MoveRules.disks(table.definition()).contains(drop.name());
            if (named || table.allFiles().map(ColdTier::diskOf).anyMatch(drop.name()::equals)) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The table "
                                + table.definition().qualifiedName()
                                + (context.catalog().snapshot().table(table.id()) == null
                                        ? " is dropped, but is kept for UNDROP, and uses the disk "
                                                + drop.name()
                                                + ". Run PURGE TABLE first"
                                        : named
                                                ? " has a rule that names the disk "
                                                        + drop.name()
                                                        + ". Remove that first"
                                                : " has parts on the disk "
                                                        + drop.name()
                                                        + ". Move them first, with ALTER TABLE ... MOVE PARTITION ALL TO DISK 'default'"));
            }
        }
        Store store = context.services().store();
        if (cold(context).isWritable(drop.name())) {
            store.sweep(context.query()::checkAlive);
        }
        cold(context).forget(drop.name());
        Map<String, DiskFile.Entry> all = file.read();
        all.remove(drop.name());
        try {
            file.write(all.values());
        } catch (CoppiceException failure) {
            cold(context).define(file.definition(entry));
            throw failure;
        }
    }
}
