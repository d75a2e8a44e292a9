package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.formats.Format;
import io.coppice.formats.Formats;
import io.coppice.formats.packing.Compression;
import io.coppice.formats.text.Syntax;
import org.jspecify.annotations.Nullable;

/// How the rows of a format are read.
///
/// @param headerRows 1 if the names come first, and 2 if the types follow them
/// @param document whether the rows lie under `data` in one JSON object
/// @param strings whether JSON gives every value as a string
/// @param loose whether TSV may turn out to be spelled as a spreadsheet saves it
/// @param wholeObjects whether each JSON object is the value of one column
public record InputFormat(
        Syntax syntax,
        int headerRows,
        boolean document,
        boolean strings,
        boolean loose,
        boolean wholeObjects) {
    public static InputFormat named(String name) {
        Format format = Formats.named(name, Format.Trait.READ);
        Syntax syntax =
                switch (format.family()) {
                    case TSV -> Syntax.TSV;
                    case CSV -> Syntax.CSV;
                    case TSKV -> Syntax.TSKV;
                    case LINES -> Syntax.LINE;
                    case REGEXP -> Syntax.REGEXP;
                    case VALUES -> Syntax.VALUES;
                    case JSON_OBJECT_LINES, JSON_OBJECTS -> Syntax.JSON;
                    case JSON_ARRAY_LINES, JSON_ARRAYS -> Syntax.JSON_COMPACT;
                    case ROW_BINARY -> Syntax.ROW_BINARY;
                    case ROW_BINARY_WITH_DEFAULTS -> Syntax.ROW_BINARY_WITH_DEFAULTS;
                    case NATIVE -> Syntax.NATIVE;
                    case ARROW_FILE, ARROW_STREAM -> Syntax.ARROW;
                    case AVRO -> Syntax.AVRO;
                    case PARQUET -> Syntax.PARQUET;
                    case WORKBOOK -> Syntax.WORKBOOK;
                    default -> throw new IllegalStateException("no reader of " + format.title());
                };
        boolean document =
                format.family() == Format.Family.JSON_OBJECTS
                        || format.family() == Format.Family.JSON_ARRAYS;
        return new InputFormat(
                syntax,
                format.headerRows(),
                document,
                format.is(Format.Trait.STRINGS),
                format.is(Format.Trait.SPREADSHEET),
                format.is(Format.Trait.WHOLE_OBJECTS));
    }

    /// The name of the format that a file's name suggests.
    public static String ofFile(String fileName) {
        String format = suggested(fileName);
        if (format == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT,
                    "The name "
                            + fileName
                            + " does not tell the file's format. "
                            + (fileName.matches("(?is).*\\.(xls|xlsb|ods|numbers)")
                                    ? "Save the workbook as .xlsx or as CSV"
                                    : "Name one, such as 'CSV', 'TSV' or 'JSONEachRow'"));
        }
        return format;
    }

    /// Like [#ofFile], but `null` where the name suggests none.
    public static @Nullable String suggested(String fileName) {
        String name = Compression.withoutExtension(fileName);
        return Formats.ofEnding(name.substring(name.lastIndexOf('.') + 1), Format.Trait.READ)
                .map(Format::title)
                .orElse(null);
    }

    /// Whether the rows are text, which is cut into chunks and whose columns [Inference] can find.
    public boolean isText() {
        return syntax != Syntax.ROW_BINARY
                && syntax != Syntax.ROW_BINARY_WITH_DEFAULTS
                && syntax != Syntax.NATIVE
                && syntax != Syntax.ARROW
                && syntax != Syntax.AVRO
                && syntax != Syntax.PARQUET;
    }
}
