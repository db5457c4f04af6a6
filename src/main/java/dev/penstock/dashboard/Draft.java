package dev.penstock.dashboard;

import com.google.common.collect.Maps;
import dev.penstock.model.ProjectFiles;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What somebody has changed in the editor and not yet deployed. */
record Draft(List<Edit> edits) {
    /**
     * @param base the digest of the file that the edit started from, or nothing for a new file
     * @param content nothing to delete the file
     */
    record Edit(String path, @Nullable String base, byte @Nullable [] content) {}

    /** The deployed files with these edits. Others' changes to other files are kept; one to the same file is refused. */
    ProjectFiles appliedTo(ProjectFiles deployed) {
        Map<String, byte[]> contents = new HashMap<>(Maps.asMap(deployed.paths(), deployed::bytes));
        List<String> contested = new ArrayList<>();
        for (Edit edit : edits) {
            String current = deployed.has(edit.path()) ? deployed.digest(edit.path()) : null;
            if (!Objects.equals(current, edit.base()) && !Arrays.equals(contents.get(edit.path()), edit.content())) {
                contested.add(edit.path());
            }
            contents.compute(edit.path(), (path, old) -> edit.content());
        }
        if (!contested.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.CONFLICT,
                    "Somebody has deployed a change to " + String.join(", ", contested)
                            + " since you began to edit. Compare it with yours, and keep what you need of both.");
        }
        return new ProjectFiles(contents);
    }
}
