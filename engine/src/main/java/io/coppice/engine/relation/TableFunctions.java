package io.coppice.engine.relation;

import static java.util.Map.entry;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.file.BucketCall;
import io.coppice.engine.file.FileSource;
import io.coppice.engine.file.WebCall;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.source.NumbersSource;
import io.coppice.engine.source.RandomSource;
import io.coppice.engine.spi.InputContexts;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableArguments;
import io.coppice.engine.spi.TableFunction;
import io.coppice.engine.statement.Structures;
import io.coppice.io.Glob;
import io.coppice.io.InMemory;
import io.coppice.io.Location;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Right;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The engine's own table functions.
final class TableFunctions {
    private TableFunctions() {}

    static Map<String, TableFunction> all() {
        return Map.ofEntries(
                entry("numbers", (arguments, _) -> numbers(arguments)),
                entry("numbers_mt", (arguments, _) -> numbers(arguments)),
                entry("zeros", (arguments, _) -> zeros(arguments)),
                entry("zeros_mt", (arguments, _) -> zeros(arguments)),
                entry("generator", (arguments, _) -> generator(arguments)),
                entry("values", TableFunctions::values),
                entry("file", TableFunctions::file),
                entry("s3", TableFunctions::s3),
                entry(
                        "url",
                        (arguments, context) ->
                                WebCall.open(arguments, TableFunctions::structure, context)),
                entry("format", TableFunctions::format),
                entry("null", (arguments, _) -> empty(arguments)),
                entry("generaterandom", (arguments, _) -> random(arguments)),
                entry("splits", Splits::of));
    }

    private static Table numbers(List<Literal> arguments) {
        if (arguments.size() > 3) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Write numbers([count]) or numbers(first, count [, step])");
        }
        long first = arguments.size() > 1 ? wholeNumber(arguments.getFirst()) : 0;
        long span =
                arguments.isEmpty()
                        ? -1
                        : wholeNumber(arguments.get(Math.min(1, arguments.size() - 1)));
        long step = arguments.size() == 3 ? wholeNumber(arguments.getLast()) : 1;
        if (step == 0) {
            throw new CoppiceException(ErrorCode.BAD_ARGUMENTS, "The step of numbers cannot be 0");
        }
        long count = span == 0 ? 0 : Long.divideUnsigned(span - 1, step) + 1;
        // No query lives to see the difference between 2^63 rows and more.
        return new NumbersSource(first, count < 0 ? Long.MAX_VALUE : count, step);
    }

    private static Table zeros(List<Literal> arguments) {
        if (arguments.size() > 1) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Write zeros([count])");
        }
        long count = arguments.isEmpty() ? -1 : wholeNumber(arguments.getFirst());
        return NumbersSource.zeros(count < 0 ? Long.MAX_VALUE : count);
    }

    private static Table empty(List<Literal> arguments) {
        List<Field> fields =
                Structures.of(
                        TableArguments.strings(arguments, 1, 1, "null('name Type, ...')")
                                .getFirst());
        return new BatchSource(
                "null",
                fields,
                new BatchBuilder(fields.stream().map(Field::type).toList(), 0).build());
    }

    private static Table format(List<Literal> arguments, PlanningContext context) {
        List<String> texts =
                TableArguments.strings(arguments, 2, 3, "format(format, [structure,] data)");
        BytesVector data = arguments.getLast().value().asBytes(Scratch.HEAP);
        Location bytes =
                new InMemory(
                        Arrays.copyOfRange(data.bytes(), data.offsets()[0], data.offsets()[1]));
        return FileSource.open(
                new Glob.Matches("The data", List.of(new Glob.Match(bytes, "The data")), true),
                texts.getFirst(),
                texts.size() == 3 ? structure(texts.get(1)) : null,
                InputContexts.forFile(context),
                context.query());
    }

    private static Table generator(List<Literal> arguments) {
        if (arguments.size() != 1) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Write generator(rowcount => n)");
        }
        long count = wholeNumber(arguments.getFirst());
        return NumbersSource.generator(count < 0 ? Long.MAX_VALUE : count);
    }

    private static Table random(List<Literal> arguments) {
        List<Field> fields =
                arguments.isEmpty()
                                || arguments.getFirst().isNull()
                                || arguments.getFirst().type().kind() != Kind.STRING
                        ? null
                        : structure(arguments.getFirst().stringValue());
        if (fields == null) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Write generateRandom('name Type, ...' [, seed [, longest string [, longest array]]])");
        }
        return RandomSource.of(fields, arguments.subList(1, arguments.size()));
    }

    /// An unsigned number. It may be written as a float, as in `1e6`.
    private static long wholeNumber(Literal value) {
        if (!value.isNull()
                && value.type().isInteger()
                && (value.longValue() >= 0 || value.type().ordersUnsigned())) {
            return value.longValue();
        }
        if (!value.isNull()
                && value.type().isFloat()
                && value.doubleValue() >= 0
                && value.doubleValue() < 0x1p63
                && value.doubleValue() == Math.rint(value.doubleValue())) {
            return (long) value.doubleValue();
        }
        throw new CoppiceException(
                ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                "numbers and generator take whole numbers that are not negative, not "
                        + PlanPrinter.text(value));
    }

    private static Table values(List<Literal> arguments, PlanningContext context) {
        // A first string is the structure, unless it is a row like those after it.
        boolean declares =
                arguments.size() > 1
                        && arguments.getFirst().type().equals(DataType.STRING)
                        && (arguments.get(1).type().kind() != Kind.STRING
                                || arguments
                                        .getFirst()
                                        .stringValue()
                                        .matches("\\w+ [A-Za-z(]*(String|Date|UUID|IPv).*"));
        return ValuesFunction.of(
                arguments.subList(declares ? 1 : 0, arguments.size()),
                declares ? structure(arguments.getFirst().stringValue()) : null,
                context.functionContext());
    }

    private static Table file(List<Literal> arguments, PlanningContext context) {
        if (!context.files().isUpload()) {
            context.rights().require(Right.FILE, null);
        }
        List<String> paths = arguments.isEmpty() ? List.of() : paths(arguments.getFirst());
        if (paths.isEmpty()
                || arguments.size() > 3
                || arguments.stream()
                        .skip(1)
                        .anyMatch(value -> value.isNull() || value.type().kind() != Kind.STRING)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Write file(path [, format [, structure]]), with strings");
        }

        String format = arguments.size() > 1 ? arguments.get(1).stringValue() : null;
        List<Field> structure =
                arguments.size() > 2 ? structure(arguments.get(2).stringValue()) : null;
        try {
            return FileSource.open(
                    Glob.expand(paths, context.files()::resolve),
                    format,
                    structure,
                    InputContexts.forFile(context),
                    context.query());
        } catch (InvalidPathException invalid) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    Quoting.string(invalid.getInput()) + " is not a path: " + invalid.getReason(),
                    invalid);
        }
    }

    private static Table s3(List<Literal> arguments, PlanningContext context) {
        BucketCall call = BucketCall.of(arguments, context);
        List<Field> structure = call.structure() == null ? null : Structures.of(call.structure());
        try {
            return FileSource.open(
                    call.open(context).expand(),
                    call.format(),
                    structure,
                    InputContexts.forFile(context),
                    context.query());
        } catch (IOException failure) {
            throw call.failed("read", failure);
        }
    }

    /// A string, or an array of them; nothing for any other value.
    private static List<String> paths(Literal value) {
        if (value.type().equals(DataType.array(DataType.STRING))
                && value.value() instanceof ListVector list) {
            return IntStream.range(0, list.length(0))
                    .mapToObj(((BytesVector) list.elements())::string)
                    .toList();
        }
        return value.isNull() || value.type().kind() != Kind.STRING
                ? List.of()
                : List.of(value.stringValue());
    }

    private static @Nullable List<Field> structure(String text) {
        return text.equalsIgnoreCase("auto") ? null : Structures.of(text);
    }
}
