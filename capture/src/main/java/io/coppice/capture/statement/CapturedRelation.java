package io.coppice.capture.statement;

import io.coppice.capture.control.Captures;
import io.coppice.capture.mirror.PastColumns;
import io.coppice.capture.mirror.Versions;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.engine.source.RestrictedTable;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.HistoryArguments;
import io.coppice.sql.syntax.Relation;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/// What a followed table's name stands for in a query.
record CapturedRelation(
        CaptureState state,
        FollowedTable table,
        TableVersion current,
        PlanningContext context,
        Captures captures) {
    private static final long PRESENT = Coverage.NEVER - 1;

    static Optional<CapturedRelation> of(
            TableVersion stored, PlanningContext context, Captures captures) {
        return CaptureState.of(context.catalog().snapshot(), stored.definition().database())
                .flatMap(state ->
                        state.table(stored.definition().name())
                                .map(table ->
                                        new CapturedRelation(
                                                state, table, stored, context, captures)));
    }

    Environment.Stored now() {
        return now(List.of(), List.of());
    }

    /// The present rows of one of its partitions.
    Environment.Stored partition(SourceTable.Leaf leaf) {
        return now(List.of(Versions.inLeaf(current, leaf.oid())), leaf.order());
    }

    /// @param order the names of the columns, if they are not in the table's order
    private Environment.Stored now(List<Expression> conditions, List<String> order) {
        if (!context.needsOnlyColumns()) {
            checkCurrent();
        }
        List<String> key = table.source().primaryKeyNames();
        RestrictedTable rows = restricted(current, conditions, key);
        SourceColumns source = new SourceColumns(state, table, rows.storedColumns(), context);
        if (order.isEmpty()
                && table.notHeld().isEmpty()
                && table.stored().layout().computed().isEmpty()) {
            return new Environment.StoredTable(rows);
        }
        List<Environment.ProjectedTable.Output> outputs =
                source.complete(
                        new PastColumns(
                                        table.stored().layout(),
                                        rows.storedColumns(),
                                        context.functionContext())
                                .present(),
                        PRESENT,
                        table.notHeld()::containsKey);
        return new Environment.ProjectedTable(
                rows,
                rows.storedColumns(),
                outputs.stream()
                        .sorted(Comparator.comparingInt(output -> order.indexOf(output.name())))
                        .toList(),
                key);
    }

    private void checkCurrent() {
        checkWhole();
        Definition definition = state.definition();
        Coverage.Gap last = table.coverage().gaps().getLast();
        if (table.status() == FollowedTable.Status.SUSPENDED) {
            throw unknown(
                    "is not followed at present: it is a partition now, or has unlogged or foreign rows. It is copied again when that changes");
        }
        if (table.status() == FollowedTable.Status.FOLLOWED) {
            definition
                    .obstacle(table.source())
                    .ifPresent(remedy -> {
                        throw unknown("cannot be followed. " + remedy);
                    });
        }
        if (table.awaitsCopy()) {
            throw unknown(
                    definition.mode() == Definition.Mode.STOPPED
                            ? "is not known: the capture has stopped. " + definition.problem()
                            : captures.health(state.database())
                                    .flatMap(health -> health.trouble(table))
                                    .map(trouble ->
                                            "could not be copied: "
                                                    + trouble.failure().getMessage())
                                    .orElse(
                                            "awaits a copy ("
                                                    + last.cause()
                                                    + "). SYSTEM SYNC CAPTURE "
                                                    + state.database()
                                                    + " waits for that"));
        }
    }

    private void checkWhole() {
        state.damage(table)
                .ifPresent(damage -> {
                    throw unknown(
                            "is not whole since its directory was repaired: "
                                    + damage
                                    + ". Run ALTER CAPTURE "
                                    + state.database()
                                    + " RESYNC");
                });
    }

    Environment.Stored during(Relation.Period period, List<Literal> arguments) {
        if (period == Relation.Period.ALL) {
            return past(
                    List.of(),
                    PRESENT,
                    List.of(),
                    columns -> columns.during(Long.MIN_VALUE, PRESENT));
        }
        List<Long> times = arguments.stream().map(this::microseconds).toList();
        long first = times.getFirst();
        long last = period == Relation.Period.FROM_TO ? times.getLast() - 1 : times.getLast();
        if (period == Relation.Period.AS_OF) {
            CapturedRelation reached = reaching(last);
            reached.checkKnown(last);
            return reached.past(
                    Versions.validDuring(reached.versions(), last, last),
                    last,
                    reached.keyAt(last),
                    columns -> columns.asOf(last));
        }
        if (last < first) {
            return past(
                    List.of(Literal.of(DataType.BOOL, 0)),
                    PRESENT,
                    List.of(),
                    columns -> columns.during(first, first));
        }
        if (last < table.coverage().since()) {
            checkKnown(last);
        }
        // A span that ends in the future asks for all that is known.
        CapturedRelation reached =
                last <= SourceTransaction.now() && table.status() != FollowedTable.Status.REMOVED
                        ? reaching(last)
                        : this;
        return reached.past(
                Versions.validDuring(reached.versions(), first, last),
                PRESENT,
                List.of(),
                columns -> columns.during(first, last));
    }

    /// The versions that tell what changed after one time, up to and with another.
    Environment.Changed changes(long from, long to) {
        long last = Math.min(to, Math.max(from, SourceTransaction.now()));
        CapturedRelation reached = this;
        if (!context.needsOnlyColumns()) {
            reached = reaching(last == to ? to : from);
            reached.checkKnown(from);
            reached.checkKnown(last);
        }
        return reached.changed(from, Math.min(to, PRESENT));
    }

    private Environment.Changed changed(long from, long to) {
        TableVersion versions = versions();
        RestrictedTable rows = restricted(versions, List.of(), List.of());
        List<Column> stored = rows.storedColumns();
        ColumnLayout layout = table.stored().layout();
        List<Environment.ProjectedTable.Output> outputs =
                new PastColumns(layout, stored, context.functionContext())
                        .across(from, to, versions.schema().backfill());
        if (Versions.haveValuesNotHeld(versions)) {
            outputs = new SourceColumns(state, table, stored, context).withValuesNotHeld(outputs);
        }
        return new Environment.Changed(
                new Environment.ProjectedTable(rows, stored, outputs),
                namesAt(to, table.source().rowKey()));
    }

    /// This table in a snapshot whose past is final up to a time. That may be a later one than the
    /// statement's.
    private CapturedRelation reaching(long time) {
        if (time <= state.checkpoint().verified()
                || table.status() == FollowedTable.Status.REMOVED) {
            return this;
        }
        captures.awaitTime(state.database(), time, context.query()::checkAlive);
        Transaction later = captures.store().begin();
        context.onClose(later::close);
        later.awaitSeen();
        CaptureState now = CaptureState.of(later.snapshot(), state.database()).orElse(state);
        if (time > now.checkpoint().verified()) {
            throw unknown(
                    "is not known at "
                            + Coverage.text(time)
                            + ": the capture has not reached that time yet, only "
                            + Coverage.text(now.checkpoint().verified())
                            + ". "
                            + switch (now.definition().mode()) {
                                case RUNNING ->
                                        "SYSTEM SYNC CAPTURE "
                                                + state.database()
                                                + " brings it up to the present";
                                case PAUSED -> "It is paused";
                                case STOPPED -> "It has stopped. " + now.definition().problem();
                                case DROPPED -> "It was dropped";
                            });
        }
        return now.tables().stream()
                .filter(same -> same.id() == table.id())
                .findAny()
                .map(same -> new CapturedRelation(now, same, current, context, captures))
                .orElse(this);
    }

    /// The primary key, if it held at a time. One that identifies rows has since the last copy,
    /// because a new identity means a new copy.
    private List<String> keyAt(long time) {
        SourceTable source = table.source();
        return time >= table.coverage().resumed()
                        && source.leaves().stream()
                                .allMatch(leaf -> leaf.key().equals(source.primaryKey()))
                ? namesAt(time, source.primaryKey())
                : List.of();
    }

    /// The names that some columns had, or none if one of them is not stored.
    private List<String> namesAt(long time, List<Integer> numbers) {
        List<String> names =
                numbers.stream()
                        .flatMap(number ->
                                table.stored().layout().live().stream()
                                        .filter(held -> held.number() == number))
                        .map(held -> held.nameAt(time))
                        .toList();
        return names.size() == numbers.size() ? names : List.of();
    }

    private TableVersion versions() {
        return Versions.all(state.snapshot(), table.stored());
    }

    /// @param time whose columns `*` gives
    private Environment.Stored past(
            List<Expression> conditions,
            long time,
            List<String> key,
            Function<PastColumns, List<Environment.ProjectedTable.Output>> outputs) {
        TableVersion versions = versions();
        RestrictedTable rows = restricted(versions, conditions, List.of());
        List<Column> columns = rows.storedColumns();
        boolean strange =
                context.settings().dialect().isStandard() && Versions.haveValuesNotHeld(versions);
        return new Environment.ProjectedTable(
                rows,
                columns,
                new SourceColumns(state, table, columns, context)
                        .complete(
                                outputs.apply(
                                        new PastColumns(
                                                table.stored().layout(),
                                                columns,
                                                context.functionContext())),
                                time,
                                _ -> strange),
                key);
    }

    private void checkKnown(long time) {
        checkWhole();
        String subject = "is not known at " + Coverage.text(time);
        long since = table.coverage().since();
        if (time < since) {
            throw unknown(
                    subject
                            + ": its history begins at its first copy, "
                            + (since == Coverage.NEVER
                                    ? "which has not finished"
                                    : Coverage.text(since)));
        }
        table.coverage()
                .gapAt(time)
                .ifPresent(gap -> {
                    throw unknown(subject + ": its history has a gap " + gap);
                });
        if (time < state.definition().forgottenBefore(SourceTransaction.now())) {
            throw unknown(subject + ": history_retention has removed versions of that time");
        }
    }

    private CoppiceException unknown(String problem) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS, current.definition().qualifiedName() + " " + problem);
    }

    private long microseconds(Literal time) {
        return HistoryArguments.time(time, "FOR SYSTEM_TIME", context.functionContext())
                .longValue();
    }

    private RestrictedTable restricted(
            TableVersion rows, List<Expression> conditions, List<String> key) {
        return new RestrictedTable(
                new StoredSource(rows),
                table.stored().layout().live().stream().map(ColumnLayout.Held::id).toList(),
                Set.of(ColumnLayout.Own.KEY.id(), ColumnLayout.Own.LEAF.id()),
                conditions,
                key);
    }
}
