package io.coppice.storage.encoding;

/// Estimates from how often values repeat.
final class Repeats {
    private Repeats() {}

    /// About how many distinct values a sample has missed, from how many it has once and twice
    /// (Chao's estimator).
    static double unseen(int once, int twice) {
        return once * (once - 1.0) / (2 * (twice + 1.0));
    }
}
