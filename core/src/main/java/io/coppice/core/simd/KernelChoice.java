package io.coppice.core.simd;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;

/// Switches from the plain kernels to the vector ones, once the JIT has compiled those.
///
/// Until then, Vector API code is a hundred times slower than a plain loop. So it is first run on
/// made-up data, and no query meets it cold.
public final class KernelChoice {
    private static final int VALUES = 2048;
    private static final long PATIENCE_NANOS = 30_000_000_000L;
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private static volatile SimdKernels current = new PlainKernels();

    private KernelChoice() {}

    static SimdKernels current() {
        return current;
    }

    /// Starts the warm-up, if it has not started.
    public static void warmUpInBackground() {
        if (!STARTED.get()) {
            Thread.ofPlatform().daemon().name("kernel-warm-up").start(KernelChoice::warmUp);
        }
    }

    /// Warms up on this thread, unless another has begun to. Without the vector module the plain
    /// kernels stay.
    public static void warmUp() {
        warmUp(() -> {});
    }

    /// The same, with `giveWay` run between its short rounds.
    public static void warmUp(Runnable giveWay) {
        if (STARTED.getAndSet(true)
                || !hasOptimisingCompiler()
                || !ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN)) {
            return;
        }
        SimdKernels vector;
        try {
            loadVectorModule();
            vector = new VectorKernels();
        } catch (NoClassDefFoundError absent) {
            return;
        }
        SplittableRandom random = new SplittableRandom(1);
        byte[] packed = new byte[4 * VALUES];
        random.nextBytes(packed);
        long[] longs = random.longs(VALUES).toArray();
        long deadline = System.nanoTime() + PATIENCE_NANOS;
        // Where the processor has no usable vectors they never win, and the plain kernels stay.
        for (int round = 0, wins = 0; System.nanoTime() < deadline; round++) {
            giveWay.run();
            boolean won =
                    2 * time(vector, packed, longs, round) < time(current, packed, longs, round);
            // A pause of either side may lose a round, and short ones tell nothing.
            wins = won ? wins + 1 : Math.max(0, wins - 1);
            if (wins == 2048) {
                current = vector;
                return;
            }
        }
    }

    /// Without it, as under `-XX:TieredStopAtLevel=1`, no warming up pays.
    public static boolean hasOptimisingCompiler() {
        return !System.getProperty("java.vm.info", "").matches(".*(emulated-client|interpreted).*");
    }

    /// `--add-modules` would do the same, but it prints a warning that no flag turns off, and
    /// halves what the JVM's start-up cache can hold.
    private static void loadVectorModule() {
        try {
            Class.forName("jdk.internal.module.Modules")
                    .getMethod("loadModule", String.class)
                    .invoke(null, "jdk.incubator.vector");
        } catch (ReflectiveOperationException notExported) {
            // The JVM was not started by the launcher. It may have the module all the same.
        }
    }

    /// Runs every kernel over varying widths, sizes and densities, so that no branch is new to the
    /// JIT later.
    private static long time(SimdKernels kernels, byte[] packed, long[] longs, int round) {
        int width = 1 + round % 32;
        int count = round % 5 == 0 ? round % 131 : VALUES - round % 67;
        int[] values = new int[VALUES];
        long[] bits = new long[VALUES / 64];
        int[] members = new int[32];
        int[] room = new int[VALUES];
        byte[] needle = Arrays.copyOfRange(packed, round % VALUES, round % VALUES + width);
        long start = System.nanoTime();
        kernels.unpack(packed, 0, width, count, values);
        kernels.selectCodes(values, count, round, bits);
        kernels.selectRange(longs, count, round, -1L >>> round % 8, bits);
        kernels.positions(bits, count, round % 2 == 0 ? values : new int[count]);
        kernels.selectPacked(packed, 0, width, count, 1, round, bits);
        kernels.selectMembers(values, count, 1, members, 1000, bits, room);
        bits[0] =
                kernels.min(longs, count)
                        + kernels.max(longs, count)
                        + kernels.skipToCandidate(packed, 0, count, needle);
        return System.nanoTime() - start;
    }
}
