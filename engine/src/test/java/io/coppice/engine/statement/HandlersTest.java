package io.coppice.engine.statement;

import io.coppice.sql.syntax.Statement;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;

class HandlersTest {
    @Test
    void everyStatementHasAHandler() {
        assertThat(Statement.class.getPermittedSubclasses()).allMatch(new Handlers()::knows);
    }
}
