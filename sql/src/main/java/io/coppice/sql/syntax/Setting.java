package io.coppice.sql.syntax;

/// `name = value`. The value is the text of a number or a word, or the content of a string; TRUE
/// and FALSE are `1` and `0`.
public record Setting(String name, String value, Position position) {}
