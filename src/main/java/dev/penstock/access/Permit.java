package dev.penstock.access;

import static java.util.Objects.requireNonNullElse;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.web.ProjectName;

/**
 * A role in one project, or in all of them.
 *
 * @param project a project's name, or a star
 * @param tables those that may be read; all of them unless given
 */
public record Permit(String project, Role role, TablePatterns tables) {
    public static final String ALL_PROJECTS = "*";
    static final Permit SERVER_ADMIN = new Permit(ALL_PROJECTS, Role.ADMIN, TablePatterns.ALL);

    public Permit {
        tables = requireNonNullElse(tables, TablePatterns.ALL);
        if (project != null && !project.equals(ALL_PROJECTS)) {
            ProjectName.check(project);
        }
        if (role != null && role.includes(Role.EDITOR) && !tables.matchesAll()) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST,
                    "Only a viewer or an operator can be limited to some tables: an " + role
                            + " could deploy a model that copies any of them.");
        }
    }

    boolean covers(String other) {
        return project.equals(ALL_PROJECTS) || project.equals(other);
    }
}
