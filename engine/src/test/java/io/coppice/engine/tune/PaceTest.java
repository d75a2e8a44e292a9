package io.coppice.engine.tune;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaceTest {
    private static final long STEP = 1_000_000;

    /// The seconds that pass on two cores while a thread works for so many.
    private static double secondsFor(int work, boolean busy) {
        Pace pace = new Pace(2, 0);
        long now = 0;
        for (long worked = STEP; worked <= work * 1_000_000_000L; worked += STEP) {
            now += STEP + pace.pause(now + STEP, worked, busy);
        }
        return (double) now / 1e9;
    }

    @Test
    void takesLessThanATenthOfABusyMachine() {
        assertThat(5 / (2 * secondsFor(5, true))).isBetween(0.05, 0.07);
    }

    @Test
    void anIdleServerWorksAtOnceButNotForLong() {
        assertThat(secondsFor(50, false)).isEqualTo(50);
        assertThat(1000 / (2 * secondsFor(1000, false))).isLessThan(0.07);
    }
}
