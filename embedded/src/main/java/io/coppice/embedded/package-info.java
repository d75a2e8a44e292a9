/// The public Java API. All other packages of Coppice are internal, and may change in any release.
@NullMarked
package io.coppice.embedded;

import org.jspecify.annotations.NullMarked;
