package dev.penstock.table;

import dev.penstock.load.LoadOptions;
import dev.penstock.load.Workspace;
import dev.penstock.project.ProjectSurroundings;
import dev.penstock.project.ProjectVersion;
import org.springframework.stereotype.Service;

/** Opens the workspace in which a run's steps load their tables. */
@Service
public class Workspaces {
    private final ProjectSurroundings surroundings;

    Workspaces(ProjectSurroundings surroundings) {
        this.surroundings = surroundings;
    }

    public Workspace open(ProjectVersion version, LoadOptions options) {
        return new Workspace(surroundings.of(version.project()), version.compiled(), options);
    }
}
