/// Users, with their passwords, rights and limits.
@NullMarked
package io.coppice.engine.access;

import org.jspecify.annotations.NullMarked;
