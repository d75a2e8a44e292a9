/// What a client of the native protocol sends, for the benchmark and the fuzzer.
@NullMarked
package io.coppice.bench.packets;

import org.jspecify.annotations.NullMarked;
