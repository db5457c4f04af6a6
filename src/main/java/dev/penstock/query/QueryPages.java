package dev.penstock.query;

import dev.penstock.access.Caller;
import dev.penstock.access.Requires;
import dev.penstock.access.Role;
import dev.penstock.connection.Connections;
import dev.penstock.project.Projects;
import dev.penstock.spi.Connector;
import dev.penstock.spi.Grant;
import org.springframework.stereotype.Controller;
import org.springframework.ui.ModelMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;

/** The SQL console. Its catalog and results come from the API. */
@Controller
class QueryPages {
    private final Projects projects;
    private final Connections connections;

    QueryPages(Projects projects, Connections connections) {
        this.connections = connections;
        this.projects = projects;
    }

    @GetMapping("/projects/{project}/query")
    @Requires
    String console(Caller caller, @PathVariable String project, ModelMap view) {
        projects.current(project);
        view.addAttribute(
                "browsable",
                connections.grantedTo(project).values().stream()
                        .filter(grant -> caller.can(project, Role.EDITOR)
                                && grant.connector().describe().can(Connector.Capability.READ_TABLES))
                        .map(Grant::name)
                        .sorted()
                        .toList());
        return "project/query";
    }
}
