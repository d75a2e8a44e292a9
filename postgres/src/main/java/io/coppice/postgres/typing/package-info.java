/// PostgreSQL's rules for the types of expressions: which routine a call means, and how values are
/// converted.
@NullMarked
package io.coppice.postgres.typing;

import org.jspecify.annotations.NullMarked;
