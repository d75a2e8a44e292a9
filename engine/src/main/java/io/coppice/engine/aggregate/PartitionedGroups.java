package io.coppice.engine.aggregate;

import io.coppice.core.hash.RowHashes;
import io.coppice.core.sort.Buckets;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.aggregate.PartitionRows.Share;
import io.coppice.engine.buffer.Chunker;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.engine.buffer.RowStore;
import io.coppice.engine.pipeline.ReusedSinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.sql.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The rows of an aggregation that the threads' own tables could not hold, dealt into partitions by
/// the hashes of their keys. A partition fits the cache and needs no other, so all threads finish
/// them at once.
///
/// Dealt rows wait in chunks. When those pile up and would shrink, or when memory runs short, the
/// threads **fold** them into one row of states for each group, which a [RowStore] keeps in memory
/// or on disk. A partition that is too large in the end is dealt again, by other bits of the
/// hashes.
final class PartitionedGroups implements AutoCloseable {
    private static final int BITS = 8;
    // With little memory a round of folding is small, and its pieces on disk would be tiny.
    private static final int BITS_WITH_LITTLE_MEMORY = 4;
    private static final long LITTLE_MEMORY = 16 << 20;
    private static final int USABLE_HASH_BITS = 24;
    private static final long FIRST_FOLD_BYTES = 64 << 20;
    private static final long FEWEST_FOLDED_BYTES = 256 << 10;
    private static final long MOST_PARTITION_BYTES = 512 << 20;

    private final QueryContext context;
    private final PartitionRows.Shapes shapes;
    private final int shift;
    private final int bits;
    private final RowStore folded;
    private final List<Partition> partitions;
    private final List<Writer> writers = new CopyOnWriteArrayList<>();
    private final long mostBytes;
    private List<Chunk> chunks = new ArrayList<>();
    private long chunkBytes;
    private long countedBytes;
    private long nextFold;
    private volatile @Nullable Round round;

    private record Chunk(RowPiece.InMemory rows, Buckets buckets, boolean states) {}

    PartitionedGroups(QueryContext context, GroupLayout layout) {
        this(context, PartitionRows.Shapes.of(layout, context), 0);
    }

    private PartitionedGroups(QueryContext context, PartitionRows.Shapes shapes, int shift) {
        this.context = context;
        this.shapes = shapes;
        this.shift = shift;
        long limit = context.options().externalGroupBytes();
        mostBytes = limit > 0 ? limit : Long.MAX_VALUE;
        bits =
                Math.min(mostBytes, context.freeMemory()) < LITTLE_MEMORY
                        ? BITS_WITH_LITTLE_MEMORY
                        : BITS;
        folded =
                new RowStore(
                        context, shapes.states(), Math.min(mostBytes, context.freeMemory() / 3));
        partitions = IntStream.range(0, 1 << bits).mapToObj(Partition::new).toList();
        nextFold = FIRST_FOLD_BYTES;
    }

    /// Takes one thread's rows.
    final class Writer {
        private final RowHashes hasher = new RowHashes();
        private final Chunker inputs =
                new Chunker(
                        shapes.inputs(), context, (rows, scratch) -> deal(rows, false, scratch));
        private final Chunker states =
                new Chunker(shapes.states(), context, (rows, scratch) -> deal(rows, true, scratch));

        void addInputs(Batch rows, Scratch scratch) {
            add(hashed(rows, scratch), false, scratch);
        }

        void addStates(Batch rows, Scratch scratch) {
            add(hashed(rows, scratch), true, scratch);
        }

        private Batch hashed(Batch rows, Scratch scratch) {
            Vector hashes =
                    new LongVector(
                            hasher.of(shapes.layout().keys(rows), rows.rows(), scratch),
                            rows.rows());
            return new Batch(Plans.concat(rows.columns(), List.of(hashes)), rows.rows());
        }

        /// The other kind goes first, so that a thread's rows keep their order.
        private void add(Batch hashed, boolean ofStates, Scratch scratch) {
            (ofStates ? inputs : states).flush(scratch);
            (ofStates ? states : inputs).add(hashed, scratch);
        }

        private void flush(Scratch scratch) {
            inputs.flush(scratch);
            states.flush(scratch);
        }
    }

    Writer newWriter() {
        Writer writer = new Writer();
        writers.add(writer);
        return writer;
    }

    private void deal(Batch rows, boolean states, Scratch scratch) {
        Buckets buckets =
                Buckets.byHash(
                        rows.columns().getLast().longs(scratch), rows.rows(), shift, bits, scratch);

        add(
                new Chunk(
                        shapes.of(states).copy(rows, buckets.rows(), context.newLease(), scratch),
                        new Buckets(new int[0], buckets.starts()),
                        states),
                scratch);
        Round running = round;
        if (running != null) {
            running.help(scratch);
        }
    }

    private synchronized void add(Chunk chunk, Scratch scratch) {
        chunks.add(chunk);
        chunkBytes += chunk.rows.bytes();
        boolean counted = context.memory().tryReserve(chunk.rows.bytes());
        countedBytes += counted ? chunk.rows.bytes() : 0;
        boolean forced =
                chunkBytes > FEWEST_FOLDED_BYTES
                        && (!counted || chunkBytes > Math.min(mostBytes, context.freeMemory()));
        if (round != null || !(forced || chunkBytes >= nextFold)) {
            return;
        }
        if (forced || wouldShrink(scratch)) {
            round = new Round(chunks, countedBytes);
            chunks = new ArrayList<>();
            chunkBytes = 0;
            countedBytes = 0;
        } else {
            nextFold = 3 * chunkBytes;
        }
    }

    /// Tries the folding on one partition.
    private boolean wouldShrink(Scratch scratch) {
        int mark = scratch.mark();
        List<Share> shares =
                partitions.get(chunks.size() % partitions.size()).shares(chunks, false);
        AtomicLong after = new AtomicLong();
        new PartitionRows(shapes, shares, scratch)
                .forEachStates(states -> after.addAndGet(states.byteSize()), scratch);
        scratch.release(mark);
        // States that hold their rows are hardly smaller than those, and slow to make.
        return (shapes.layout().statesGrow() ? 4 : 2) * after.get() < bytesOf(shares);
    }

    private static long bytesOf(List<Share> shares) {
        return shares.stream().mapToLong(share -> share.piece().bytes()).sum();
    }

    /// The folding of some chunks. Whoever has dealt a chunk helps until no partition is left.
    private final class Round {
        private final List<Chunk> taken;
        private final long counted;
        private final AtomicInteger next = new AtomicInteger();
        private final AtomicInteger done = new AtomicInteger();

        Round(List<Chunk> taken, long counted) {
            this.taken = taken;
            this.counted = counted;
        }

        void help(Scratch scratch) {
            for (int number = next.getAndIncrement();
                    number < partitions.size();
                    number = next.getAndIncrement()) {
                context.checkAlive();
                partitions.get(number).fold(taken, scratch);
                if (done.incrementAndGet() == partitions.size()) {
                    end();
                }
            }
        }

        private void end() {
            synchronized (PartitionedGroups.this) {
                context.memory().release(counted);
                taken.forEach(chunk -> chunk.rows.release());
                nextFold = Math.max(FIRST_FOLD_BYTES, 4 * folded.bytesInMemory());
                round = null;
            }
        }
    }

    private final class Partition {
        private final int number;
        private final List<RowPiece> onDisk = new ArrayList<>();
        // These came after those on disk.
        private final List<RowPiece> inMemory = new ArrayList<>();

        Partition(int number) {
            this.number = number;
        }

        /// Its folded rows and its rows in some chunks, in the order that they came.
        List<Share> shares(List<Chunk> waiting, boolean withDisk) {
            List<Share> shares = new ArrayList<>(waiting.size() + 1);
            (withDisk ? Plans.concat(onDisk, inMemory) : inMemory)
                    .forEach(piece -> shares.add(new Share(piece, true)));
            for (Chunk chunk : waiting) {
                int rows = chunk.buckets.size(number);
                if (rows > 0) {
                    shares.add(
                            new Share(
                                    chunk.rows.part(chunk.buckets.starts()[number], rows),
                                    chunk.states));
                }
            }
            return shares;
        }

        void fold(List<Chunk> waiting, Scratch scratch) {
            int mark = scratch.mark();
            PartitionRows rows = new PartitionRows(shapes, shares(waiting, false), scratch);
            free();
            rows.forEachStates(
                    states -> {
                        RowPiece piece = folded.keep(states, scratch);
                        (piece instanceof RowPiece.OnDisk ? onDisk : inMemory).add(piece);
                    },
                    scratch);
            scratch.release(mark);
        }

        void free() {
            inMemory.forEach(folded::free);
            inMemory.clear();
        }
    }

    /// Pushes the finished groups. No thread may add any more.
    void emit(ReusedSinks sinks) {
        context.forEachWithScratch(
                writers.size(), (scratch, writer) -> writers.get(writer).flush(scratch));
        writers.clear();
        folded.finish();
        long mostAtOnce =
                shift + 2 * bits > USABLE_HASH_BITS
                        ? Long.MAX_VALUE
                        : Math.clamp(
                                context.freeMemory() / 4 / context.threads(),
                                FEWEST_FOLDED_BYTES,
                                MOST_PARTITION_BYTES);
        Map<Integer, List<Share>> large = new ConcurrentSkipListMap<>();
        context.runEach(
                partitions,
                (partition, worker, sink) -> {
                    List<Share> shares = partition.shares(chunks, true);
                    if (bytesOf(shares) > mostAtOnce) {
                        large.put(partition.number, shares);
                        return;
                    }
                    try (Reservation memory =
                            new Reservation(context.memory(), "The aggregation")) {
                        memory.update(bytesOf(shares));
                        PartitionRows rows = new PartitionRows(shapes, shares, worker.scratch());
                        partition.free();
                        rows.emit(worker, sink);
                    }
                },
                sinks.forNextRun());
        large.values().forEach(shares -> dealAgain(shares, sinks));
    }

    private void dealAgain(List<Share> shares, ReusedSinks sinks) {
        try (PartitionedGroups finer = new PartitionedGroups(context, shapes, shift + bits)) {
            Writer writer = finer.newWriter();
            Scratch scratch = new Scratch();
            for (Share share : shares) {
                context.checkAlive();
                writer.add(
                        shapes.of(share.states()).join(List.of(share.piece()), scratch),
                        share.states(),
                        scratch);
                scratch.release(0);
            }
            finer.emit(sinks);
        }
    }

    @Override
    public synchronized void close() {
        context.memory().release(countedBytes + (round == null ? 0 : round.counted));
        countedBytes = 0;
        round = null;
        chunks.forEach(chunk -> chunk.rows.release());
        chunks.clear();
        folded.close();
    }
}
