package dev.penstock.access;

import dev.penstock.web.Page;
import dev.penstock.web.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Access")
class AuditController {
    private final AuditLog audit;

    AuditController(AuditLog audit) {
        this.audit = audit;
    }

    @Operation(summary = "List who changed or ran what. A project's admin must name the project")
    @GetMapping("/api/v1/audit")
    @Requires(value = Role.ADMIN, scope = Requires.Scope.ANY_PROJECT)
    Page<AuditLog.AuditEntry> list(
            Caller caller,
            @RequestParam(required = false) @Nullable String project,
            @RequestParam(required = false) @Nullable String actor,
            @RequestParam(required = false) @Nullable String action,
            Paging paging) {
        return audit.list(caller, project, actor, action, paging);
    }
}
