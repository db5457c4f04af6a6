package dev.penstock.project;

import com.google.common.collect.Sets;
import dev.penstock.access.Requires;
import dev.penstock.model.ProjectFiles;
import dev.penstock.web.Paging;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Controller;
import org.springframework.ui.ModelMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** A project's versions, their files, and its variables. */
@Controller
@RequestMapping("/projects/{project}")
class ProjectPages {
    private final Projects projects;
    private final ProjectVariables variables;

    ProjectPages(Projects projects, ProjectVariables variables) {
        this.projects = projects;
        this.variables = variables;
    }

    /** The change is {@code added}, {@code changed} or {@code removed}. */
    record FileChange(String path, String change) {}

    @GetMapping("/versions")
    @Requires
    String versions(@PathVariable String project, Paging paging, ModelMap view) {
        view.addAttribute("versions", projects.versions(project, paging))
                .addAttribute("current", projects.current(project).number());
        return "project/versions";
    }

    @GetMapping("/versions/{number}")
    @Requires
    String version(
            @PathVariable String project,
            @PathVariable int number,
            @RequestParam Optional<Integer> against,
            Paging paging,
            ModelMap view) {
        int other = against.orElse(Math.max(0, number - 1));
        ProjectFiles after = projects.version(project, number).compiled().files();
        ProjectFiles before = other == 0
                ? new ProjectFiles(Map.of())
                : projects.version(project, other).compiled().files();
        List<FileChange> changes = Sets.union(before.paths(), after.paths()).stream()
                .sorted()
                .filter(path ->
                        !before.has(path) || !after.has(path) || !Arrays.equals(before.bytes(path), after.bytes(path)))
                .map(path ->
                        new FileChange(path, !before.has(path) ? "added" : after.has(path) ? "changed" : "removed"))
                .toList();
        view.addAttribute("number", number)
                .addAttribute("other", other)
                .addAttribute("current", projects.current(project).number())
                .addAttribute("changes", paging.slice(changes));
        return "project/version";
    }

    @GetMapping("/versions/{number}/source")
    @Requires
    String source(@PathVariable String project, @PathVariable int number, @RequestParam String path, ModelMap view) {
        view.addAttribute("number", number)
                .addAttribute("path", path)
                .addAttribute(
                        "size",
                        projects.version(project, number).compiled().files().bytes(path).length);
        return "project/source";
    }

    @GetMapping("/variables")
    @Requires
    String variables(@PathVariable String project, Paging paging, ModelMap view) {
        view.addAttribute("defaults", projects.current(project).manifest().variables())
                .addAttribute("variables", paging.slice(variables.list(project)));
        return "project/variables";
    }
}
