package io.coppice.core.bounds;

/// Gives the bounds of one call from those of its arguments. Many threads use a rule at once.
public interface BoundsRule {
    /// Always sound.
    BoundsRule UNKNOWN = _ -> Bounds.of(Range.ANY, true);

    Bounds apply(Bounds[] arguments);
}
