/// Makes queries from a seed, each in ClickHouse's words and in DuckDB's.
@NullMarked
package io.coppice.bench.generated;

import org.jspecify.annotations.NullMarked;
