package io.coppice.postgres.wire;

import java.util.ArrayList;
import java.util.List;

/// Which values of a row are binary: one choice for all, or one for each.
public record FormatCodes(List<Boolean> binary) {
    public static final FormatCodes TEXT = new FormatCodes(List.of());
    public static final FormatCodes BINARY = new FormatCodes(List.of(true));

    public static FormatCodes read(FrontendMessage message) {
        List<Boolean> binary = new ArrayList<>();
        for (int left = message.uint16(); left > 0; left--) {
            int code = message.uint16();
            if (code > 1) {
                throw SqlStateException.violation(
                        "There is no format " + code + ". Text is 0, and binary is 1");
            }
            binary.add(code == 1);
        }
        return new FormatCodes(binary);
    }

    public void check(int values) {
        if (binary.size() > 1 && binary.size() != values) {
            throw SqlStateException.violation(
                    "Bind gives " + binary.size() + " formats for " + values + " values");
        }
    }

    public boolean isBinary(int index) {
        return !binary.isEmpty() && binary.get(binary.size() == 1 ? 0 : index);
    }
}
