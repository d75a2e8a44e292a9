package io.coppice.core.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/// Stored keys, stored states and plans on the wire hold functions' identities, so none may vanish.
/// `identities.txt` only ever grows: `-Dcoppice.update=true` adds the new ones to it.
class IdentitiesTest {
    private static final Path LIST =
            Path.of("src/test/resources/io/coppice/core/function/identities.txt");

    @Test
    void everyIdentityIsFrozenAndNoneHasVanished() throws IOException {
        Set<String> declared = new TreeSet<>();
        FunctionRegistry.builtIn()
                .families()
                .values()
                .forEach(family -> family.forEach(member -> declared.add(member.identity())));
        AggregateRegistry.names().forEach(name -> declared.add("aggregate " + name));
        Set<String> frozen = new TreeSet<>(Files.readAllLines(LIST));
        if (Boolean.getBoolean("coppice.update") && frozen.addAll(declared)) {
            Files.write(LIST, frozen);
        }
        assertThat(declared).as("stored data may use any frozen identity").containsAll(frozen);
        assertThat(frozen)
                .as("a new function is frozen with -Dcoppice.update=true")
                .containsAll(declared);
    }

    @Test
    void storedCallIsFoundByItsIdentityAlone() {
        FunctionRegistry functions = FunctionRegistry.builtIn();
        FunctionContext context = FunctionContext.inZone(ZoneOffset.UTC);
        List<Expression> arguments = List.of(new Column(0, "s", DataType.STRING));
        Call written = (Call) functions.call("LCASE", arguments, context);
        assertThat(written.storedName())
                .isEqualTo(functions.identityOf("lcase"))
                .isEqualTo("lower");
        assertThat(functions.restore("lower", arguments, context)).isEqualTo(written);
        assertThatThrownBy(() -> functions.restore("lcase", arguments, context))
                .hasMessageContaining("this release does not have");
    }
}
