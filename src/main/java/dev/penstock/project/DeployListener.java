package dev.penstock.project;

import dev.penstock.spi.Problem;
import java.util.List;

/** A later feature's part in a deploy. */
public interface DeployListener {
    /** Reasons to refuse the version. It is called for plans and sandboxes too, so it must change nothing. */
    List<Problem> check(ProjectVersion proposed);

    /** Called inside the deploy's transaction. */
    void deployed(ProjectVersion version);
}
