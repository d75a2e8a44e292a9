package io.coppice.core.regex;

/// Finds the matches in one text after another, for one thread. All places are indexes into the
/// text's array.
public interface MatchFinder extends AutoCloseable {
    /// Turns to a text.
    void reset(byte[] bytes, int start, int end);

    /// Leaves out the matches that start before a place. Anchors still see the whole text.
    void skipTo(int place);

    /// Finds the next match, which starts no earlier than the last one ended.
    boolean find();

    /// Where a group starts, or -1 if it took no part. Group 0 is the whole match.
    int start(int group);

    int end(int group);

    @Override
    void close();
}
