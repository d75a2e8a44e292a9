package io.coppice.core.bounds;

import io.coppice.core.text.ValueForm;
import java.util.Map;

/// What is known of the values at one path of a zone's documents.
///
/// @param forms the bounds of the values in each form that may occur
/// @param mayBeAbsent whether a document may have no value there
public record PathBounds(Map<ValueForm, Bounds> forms, boolean mayBeAbsent) {}
