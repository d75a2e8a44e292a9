package io.coppice.sql.optimise;

/// A rough size of a plan's result.
///
/// @param unfiltered the rows that it would have without its conjuncts
/// @param selectivity the share of them that the conjuncts keep
record Estimate(double unfiltered, double selectivity) {
    /// Errors multiply quickly, and building a large table on a wrong estimate costs far more than
    /// probing with a small one. So no filter is trusted to keep less than this.
    private static final double LEAST_TRUSTED = 0.02;

    double likelyRows() {
        return unfiltered * selectivity;
    }

    /// The rows to reckon with, where too low an estimate would be costly.
    double rows() {
        return unfiltered * Math.max(selectivity, LEAST_TRUSTED);
    }

    Estimate times(double factor) {
        return new Estimate(unfiltered * factor, selectivity);
    }

    Estimate keeping(double share) {
        return new Estimate(unfiltered, selectivity * share);
    }
}
