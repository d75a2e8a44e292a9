package io.coppice.core.regex;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A small program as JVM code, which does what the [Backtracker] does before it takes notes,
/// without the cost of finding each next step.
///
/// Where paths part or meet, a method starts, and a path is tried by calling it. Only programs
/// whose loops are over single characters are compiled, so the calls are at most as deep as the
/// program is long.
abstract class CompiledSteps {
    private static final int MOST_STEPS = 100;
    private static final int MOST_KEPT = 128;

    /// The latest ones, so that a repeated query finds its code hot.
    private static final SequencedMap<List<Program.Instruction>, CompiledSteps> KEPT =
            new LinkedHashMap<>(16, 0.75f, true);

    /// Whether a match starts at a place. It fills the backtracker's slots and spends its free
    /// steps.
    abstract boolean run(Backtracker state, byte[] text, int to, int at);

    static @Nullable CompiledSteps kept(Program program) {
        if (program.size() > MOST_STEPS) {
            return null;
        }
        synchronized (KEPT) {
            return KEPT.get(program.instructions());
        }
    }

    /// The program's code, unless it is too long or has other loops.
    static @Nullable CompiledSteps of(Program program, Shortcuts shortcuts) {
        if (program.size() > MOST_STEPS
                || Stream.of(shortcuts.steps)
                        .anyMatch(
                                step -> Math.max(step.next.index, step.other.index) > step.index)) {
            return null;
        }
        synchronized (KEPT) {
            CompiledSteps code =
                    KEPT.computeIfAbsent(program.instructions(), _ -> StepWriter.define(shortcuts));
            if (KEPT.size() > MOST_KEPT) {
                KEPT.pollFirstEntry();
            }
            return code;
        }
    }
}
