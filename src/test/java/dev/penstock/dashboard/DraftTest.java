package dev.penstock.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import dev.penstock.model.ProjectFiles;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class DraftTest {
    private final ProjectFiles start = ProjectFiles.ofText(Map.of("a.sql", "a", "b.sql", "b"));

    @Test
    void keepsOthersChangesToOtherFiles() {
        ProjectFiles theirs = ProjectFiles.ofText(Map.of("a.sql", "a", "b.sql", "theirs"));
        ProjectFiles merged = new Draft(List.of(edit("a.sql", null), edit("c.sql", "mine"))).appliedTo(theirs);
        assertThat(Maps.asMap(merged.paths(), merged::text)).isEqualTo(Map.of("b.sql", "theirs", "c.sql", "mine"));
    }

    @Test
    void refusesAFileThatAnotherHasChangedAddedOrDeleted() {
        ProjectFiles theirs = ProjectFiles.ofText(Map.of("a.sql", "theirs", "c.sql", "theirs"));
        Draft draft = new Draft(List.of(edit("a.sql", null), edit("b.sql", "mine"), edit("c.sql", "mine")));
        assertThatThrownBy(() -> draft.appliedTo(theirs)).hasMessageContaining("a.sql, b.sql, c.sql");
    }

    @Test
    void acceptsTheSameChangeMadeTwice() {
        ProjectFiles theirs = ProjectFiles.ofText(Map.of("a.sql", "same"));
        assertThat(new Draft(List.of(edit("a.sql", "same"), edit("b.sql", null)))
                        .appliedTo(theirs)
                        .paths())
                .containsExactly("a.sql");
    }

    private Draft.Edit edit(String path, @Nullable String text) {
        return new Draft.Edit(
                path, start.has(path) ? start.digest(path) : null, text == null ? null : text.getBytes(UTF_8));
    }
}
