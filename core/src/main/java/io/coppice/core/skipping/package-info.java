/// The one evaluator that tells whether an expression holds never, maybe or always over a zone.
@NullMarked
package io.coppice.core.skipping;

import org.jspecify.annotations.NullMarked;
