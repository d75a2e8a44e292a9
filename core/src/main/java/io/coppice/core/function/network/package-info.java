/// Functions of IP addresses.
@NullMarked
package io.coppice.core.function.network;

import org.jspecify.annotations.NullMarked;
