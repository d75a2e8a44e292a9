package io.coppice.server.console;

import java.util.Map;

/// A text file for a browser, with the headers that it needs.
public record Asset(String contentType, String text, Map<String, String> headers) {}
