package io.coppice.engine.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.sql.syntax.Statement;
import org.junit.jupiter.api.Test;

class HandlersTest {
    @Test
    void everyStatementButThoseOfLaterModulesHasAHandler() {
        assertThat(Statement.class.getPermittedSubclasses())
                .filteredOn(kind -> !kind.getSimpleName().matches(".*(Capture|Replica|Cluster)"))
                .allMatch(new Handlers()::knows);
    }
}
