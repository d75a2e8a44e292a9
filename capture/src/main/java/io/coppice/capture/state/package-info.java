/// What is stored about a capture, beside its rows.
@NullMarked
package io.coppice.capture.state;

import org.jspecify.annotations.NullMarked;
