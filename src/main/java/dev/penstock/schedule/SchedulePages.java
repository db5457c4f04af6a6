package dev.penstock.schedule;

import dev.penstock.access.Caller;
import dev.penstock.access.Requires;
import dev.penstock.access.Role;
import dev.penstock.run.Run;
import dev.penstock.run.RunHistory;
import dev.penstock.web.Paging;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.ModelMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** What starts a project's runs: its schedules, their backfills, and its webhooks. */
@Controller
@RequestMapping("/projects/{project}/schedules")
class SchedulePages {
    private static final int SCHEDULES_A_PAGE = 25;

    private final Schedules schedules;
    private final Backfills backfills;
    private final Webhooks webhooks;
    private final RunHistory history;

    SchedulePages(Schedules schedules, Backfills backfills, Webhooks webhooks, RunHistory history) {
        this.schedules = schedules;
        this.backfills = backfills;
        this.webhooks = webhooks;
        this.history = history;
    }

    record Row(ScheduleView schedule, @Nullable Run last) {}

    @GetMapping
    @Requires
    String list(
            Caller caller,
            @PathVariable String project,
            @RequestParam(required = false) @Nullable String cursor,
            ModelMap view) {
        view.addAttribute(
                "rows",
                schedules
                        .list(caller, project, new Paging(SCHEDULES_A_PAGE, cursor))
                        .map(this::row));
        return "schedule/list";
    }

    /** With no ID, the form for a new schedule. */
    @GetMapping("/edit")
    @Requires(Role.EDITOR)
    String form(Caller caller, @PathVariable String project, @RequestParam Optional<String> id, ModelMap view) {
        view.addAttribute(
                "schedule",
                id.map(given -> schedules.get(caller, project, given)).orElse(null));
        return "schedule/form";
    }

    @GetMapping("/backfills")
    @Requires
    String backfills(Caller caller, @PathVariable String project, Paging paging, ModelMap view) {
        view.addAttribute("backfills", backfills.list(caller, project, paging))
                .addAttribute(
                        "schedules",
                        schedules.list(caller, project, Paging.FIRST).items().stream()
                                .filter(schedule -> schedule.definition().cron() != null)
                                .toList());
        return "schedule/backfills";
    }

    @GetMapping("/webhooks")
    @Requires
    String webhooks(Caller caller, @PathVariable String project, Paging paging, ModelMap view) {
        view.addAttribute("webhooks", paging.slice(webhooks.list(caller, project)));
        return "schedule/webhooks";
    }

    private Row row(ScheduleView schedule) {
        RunHistory.Filter own = new RunHistory.Filter(List.of(schedule.project()), null, schedule.id(), null);
        return new Row(
                schedule,
                history.list(own, Long.MAX_VALUE, 1).stream().findFirst().orElse(null));
    }
}
