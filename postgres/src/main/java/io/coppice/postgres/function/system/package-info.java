/// The routines of `oid` and of the types that name objects of the catalog.
@NullMarked
package io.coppice.postgres.function.system;

import org.jspecify.annotations.NullMarked;
