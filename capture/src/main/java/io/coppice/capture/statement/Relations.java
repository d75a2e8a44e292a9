package io.coppice.capture.statement;

import io.coppice.capture.mirror.Versions;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.state.Layout;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.RestrictedTable;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.syntax.Relation;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// What a followed table's name stands for in a query.
record Relations(
        CaptureState state, FollowedTable table, TableVersion current, StatementContext context) {
    static Optional<Relations> of(TableVersion stored, StatementContext context) {
        return CaptureState.of(context.catalog().snapshot(), stored.definition().database())
                .flatMap(state ->
                        state.table(stored.definition().name())
                                .map(table -> new Relations(state, table, stored, context)));
    }

    Environment.Stored now() {
        if (table.awaitsCopy()) {
            throw unknown(
                    "is being copied, because of "
                            + table.coverage().gaps().getLast().cause()
                            + ". SYSTEM SYNC CAPTURE "
                            + state.database()
                            + " waits for that");
        }
        return source(current, List.of());
    }

    Environment.Stored during(Relation.Period period, List<Literal> arguments) {
        TableVersion versions = Versions.all(state.snapshot(), table.stored());
        List<Long> times = arguments.stream().map(this::microseconds).toList();
        if (period == Relation.Period.ALL) {
            return source(versions, List.of());
        }
        long first = times.getFirst();
        long last = period == Relation.Period.FROM_TO ? times.getLast() - 1 : times.getLast();
        if (last < first) {
            return source(versions.withParts(List.of()), List.of());
        }
        if (period == Relation.Period.AS_OF || last < table.coverage().since()) {
            checkKnown(last);
        }
        return source(versions, Versions.validDuring(versions, first, last));
    }

    private void checkKnown(long time) {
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
        DataType type = time.type();
        if (time.value().isNull(0)
                || !(type.isDate()
                        || type.isDateTime()
                        || type.kind() == io.coppice.core.type.Kind.STRING)) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "FOR SYSTEM_TIME takes a date or a time, such as '2019-01-11 10:00:00', and not "
                            + time);
        }
        return Evaluator.constant(Casts.cast(time, Layout.TIME, context.functionContext()))
                .value()
                .longs(Scratch.HEAP)[0];
    }

    private Environment.Stored source(TableVersion rows, List<Expression> conditions) {
        Layout layout = table.stored().layout();
        return new Environment.StoredTable(
                new RestrictedTable(
                        new StoredSource(rows),
                        layout.live().stream().map(Layout.Held::id).toList(),
                        Set.of(Layout.Own.KEY.id(), Layout.Own.LEAF.id()),
                        conditions));
    }
}
