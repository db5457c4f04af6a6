package dev.penstock.query;

import dev.penstock.access.Requires;
import dev.penstock.access.Role;
import dev.penstock.spi.TableName;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Projects")
class LineageController {
    private final Lineage lineage;

    LineageController(Lineage lineage) {
        this.lineage = lineage;
    }

    @Operation(summary = "Get where each of a model's columns comes from, and which columns use it")
    @GetMapping("/api/v1/projects/{project}/models/{model}/lineage")
    @Requires(Role.VIEWER)
    Lineage.ModelLineage lineage(@PathVariable String project, @PathVariable String model) {
        return lineage.of(project, TableName.parse(model));
    }
}
