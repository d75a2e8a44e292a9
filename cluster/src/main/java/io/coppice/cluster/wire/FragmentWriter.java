package io.coppice.cluster.wire;

import io.coppice.core.aggregate.Phase;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.encoding.Batches;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.schema.TypeCodec;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/// Writes a fragment as one frame: each operator's kind, its inputs, and then its own fields.
/// [FragmentReader] is its mirror.
public final class FragmentWriter {
    private final ByteSink sink;
    private final Expressions.Writer expressions;
    private final BiConsumer<Plan, Consumer<Batch>> producer;

    private FragmentWriter(ByteSink sink, BiConsumer<Plan, Consumer<Batch>> producer) {
        this.sink = sink;
        this.expressions = new Expressions.Writer(sink);
        this.producer = producer;
    }

    /// The fragment with its rows.
    ///
    /// @param producer runs the plan of some [SentRows], and hands over one batch at a time
    public static byte[] frame(Fragment fragment, BiConsumer<Plan, Consumer<Batch>> producer) {
        return WireFrame.encode(
                WireFrame.Kind.FRAGMENT,
                sink -> {
                    FragmentWriter writer = new FragmentWriter(sink, producer);
                    writer.write(fragment.plan());
                    sink.writeList(fragment.checks(), writer::write);
                    writer.expressions.writeAll(fragment.hints());
                    writer.checkSize();
                });
    }

    /// The refusal of what only a shuffle could do.
    public static CoppiceException needsShuffle(String excess) {
        return new CoppiceException(
                ErrorCode.SET_SIZE_LIMIT_EXCEEDED,
                "The query would send "
                        + excess
                        + " between servers, so it needs a shuffle, which Coppice does not do. Run it on Spark, through the connector, or shard both tables by the join's key");
    }

    private void checkSize() {
        if (sink.size() > Fragment.MOST_BYTES - Long.BYTES) {
            throw needsShuffle(
                    "more than "
                            + (Fragment.MOST_BYTES >> 20)
                            + " MiB of a join's side or a subquery");
        }
    }

    private void start(Fragment.Node node, Plan plan) {
        sink.writeString(node.name());
        sink.writeList(plan.inputs(), this::write);
    }

    private void write(Plan plan) {
        switch (plan) {
            case Plan.Scan scan when scan.table() instanceof SentRows sent -> {
                start(Fragment.Node.SENT_ROWS, plan);
                expressions.writeAll(scan.output());
                List<DataType> types = scan.output().stream().map(Column::type).toList();
                producer.accept(
                        sent.producer(),
                        batch -> {
                            sink.writeBoolean(true);
                            Batches.write(batch, types, sink, Scratch.HEAP);
                            checkSize();
                        });
                sink.writeBoolean(false);
            }
            case Plan.Scan scan -> {
                ShardTable table = (ShardTable) scan.table();
                start(Fragment.Node.SHARD_TABLE, plan);
                sink.writeString(table.database());
                sink.writeString(table.table());
                sink.writeBoolean(table.isFinal());
                sink.writeList(
                        scan.sources().entrySet(),
                        source -> {
                            expressions.write(source.getKey());
                            sink.writeOptional(
                                    source.getValue() == table.columns().size() - 1
                                            ? null
                                            : table.columns().get(source.getValue()).name(),
                                    sink::writeString);
                        });
                expressions.writeAll(scan.output());
                expressions.writeAll(scan.conjuncts());
            }
            case Plan.Filter filter -> {
                start(Fragment.Node.FILTER, plan);
                expressions.writeAll(filter.conjuncts());
            }
            case Plan.Project project -> {
                start(Fragment.Node.PROJECT, plan);
                write(project.assignments());
            }
            case Plan.Aggregate aggregate -> {
                start(Fragment.Node.AGGREGATE, plan);
                write(aggregate.keys());
                sink.writeList(aggregate.calls(), this::write);
            }
            case Plan.Join join -> {
                start(Fragment.Node.JOIN, plan);
                sink.writeString(join.kind().name());
                expressions.writeAll(join.leftKeys());
                expressions.writeAll(join.rightKeys());
                sink.writeOptional(join.residual(), expressions::write);
                write(join.outputs());
            }
            case Plan.Sort sort -> {
                start(Fragment.Node.SORT, plan);
                sink.writeList(
                        sort.keys(),
                        key -> {
                            expressions.write(key.value());
                            sink.writeBoolean(key.descending());
                            sink.writeBoolean(key.nullsFirst());
                        });
                sink.writeNumber(sort.limit());
            }
            case Plan.Limit limit -> {
                start(Fragment.Node.LIMIT, plan);
                sink.writeNumber(limit.offset());
                sink.writeNumber(limit.limit());
            }
            case Plan.Unnest unnest -> {
                start(Fragment.Node.UNNEST, plan);
                expressions.writeAll(unnest.passed());
                write(unnest.arrays());
                sink.writeBoolean(unnest.keepsEmpty());
                sink.writeBoolean(unnest.pads());
            }
            case Plan.Expand expand -> {
                start(Fragment.Node.EXPAND, plan);
                sink.writeList(expand.copies(), expressions::writeAll);
                expressions.writeAll(expand.output());
            }
            case Plan.Union union -> {
                start(Fragment.Node.UNION, plan);
                expressions.writeAll(union.output());
            }
            case Plan.OneRow _, Plan.Window _, Plan.Fill _, Plan.LimitBy _ ->
                    throw new IllegalArgumentException("A shard does not run " + plan.getClass());
        }
    }

    private void write(List<Assignment> assignments) {
        sink.writeList(
                assignments,
                one -> {
                    expressions.write(one.target());
                    expressions.write(one.value());
                });
    }

    private void write(AggregateCall call) {
        expressions.write(call.target());
        TypeCodec.write(DataType.state(call.function().signature()), sink);
        sink.writeBoolean(call.function() instanceof Phase);
        expressions.writeAll(call.arguments());
        sink.writeOptional(call.condition(), expressions::write);
    }
}
