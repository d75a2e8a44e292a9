package io.coppice.engine.advise;

import io.coppice.storage.scan.ScanPattern;

/// One scan that a query made, of any table.
public record SeenScan(String query, ScanPattern pattern) {}
