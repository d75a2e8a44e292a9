package io.coppice.engine.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserFileTest {
    @Test
    void aFileWithoutUsersIsDamagedAndAMissingOneIsNot(@TempDir Path directory) {
        UserFile file = new UserFile(directory);
        assertThat(file.read()).isEmpty();
        file.write(List.of());
        assertThatThrownBy(file::read).hasMessageContaining("is damaged");
    }
}
