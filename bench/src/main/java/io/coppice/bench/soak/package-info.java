/// The soak run: a real server under mixed work and `kill -9`, checked against a model.
@NullMarked
package io.coppice.bench.soak;

import org.jspecify.annotations.NullMarked;
