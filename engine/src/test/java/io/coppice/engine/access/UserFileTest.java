package io.coppice.engine.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserFileTest {
    @Test
    void aFileWithoutUsersIsDamagedAndAMissingOneIsNot(@TempDir Path directory) {
        UserFile file = new UserFile(directory);
        assertThat(file.read().users()).isEmpty();
        file.write(Accounts.empty());
        assertThatThrownBy(file::read).hasMessageContaining("is damaged");
    }
}
