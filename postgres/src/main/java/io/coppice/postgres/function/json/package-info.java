/// The routines of `json`, `jsonb` and `jsonpath`.
@NullMarked
package io.coppice.postgres.function.json;

import org.jspecify.annotations.NullMarked;
