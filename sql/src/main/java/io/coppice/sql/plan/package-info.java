/// The logical plan: what a query computes, as a tree of relational operators.
@NullMarked
package io.coppice.sql.plan;

import org.jspecify.annotations.NullMarked;
