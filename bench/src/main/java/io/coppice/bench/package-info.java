/// Runs the workloads on Coppice, ClickHouse and DuckDB, compares the answers, and prints the
/// ratios.
@NullMarked
package io.coppice.bench;

import org.jspecify.annotations.NullMarked;
