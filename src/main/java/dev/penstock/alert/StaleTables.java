package dev.penstock.alert;

import static java.util.stream.Collectors.joining;

import dev.penstock.model.Durations;
import dev.penstock.model.Model;
import dev.penstock.project.Projects;
import dev.penstock.run.Database;
import dev.penstock.run.RunHistory;
import dev.penstock.run.RunHistory.ModelState;
import dev.penstock.spi.TableName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.stereotype.Component;

/** Raises an alert when a table passes its {@code stale_after}, once, and another when it is up to date again. */
@Component
class StaleTables {
    private static final int MOST_EXPLAINED = 20;

    private final Database database;
    private final Projects projects;
    private final RunHistory history;
    private final Conditions conditions;
    private final Outbox outbox;
    private final Clock clock;

    StaleTables(
            Database database,
            Projects projects,
            RunHistory history,
            Conditions conditions,
            Outbox outbox,
            Clock clock) {
        this.database = database;
        this.projects = projects;
        this.history = history;
        this.conditions = conditions;
        this.outbox = outbox;
        this.clock = clock;
    }

    void check() {
        for (String project : outbox.projectsWanting(Event.STALE)) {
            List<Model> watched = projects.current(project).models().values().stream()
                    .filter(model -> model.directives().staleAfter().isPresent())
                    .toList();
            if (!watched.isEmpty()) {
                database.transaction(() -> check(project, watched));
            }
        }
    }

    private void check(String project, List<Model> watched) {
        // Two servers that compared at different moments would undo each other's finding.
        database.sql("select pg_advisory_xact_lock(7, hashtext(?))")
                .param(project)
                .query()
                .listOfRows();
        Map<TableName, ModelState> states = history.modelStates(project);
        Map<String, Instant> firstSeen = conditions.since(project, Conditions.Kind.UNLOADED);
        Map<String, String> stale = new HashMap<>();
        List<String> fresh = new ArrayList<>();
        List<String> unloaded = new ArrayList<>();
        for (Model model : watched) {
            String name = model.name().toString();
            Duration limit = model.directives().staleAfter().orElseThrow();
            ModelState state = states.get(model.name());
            Instant loaded = state == null ? null : state.freshAt();
            Instant since = loaded == null ? firstSeen.get(name) : loaded;
            if (since == null) {
                unloaded.add(name);
            } else if (since.plus(limit).isBefore(clock.instant())) {
                String age = loaded == null
                        ? " has never loaded"
                        : " was last up to date at " + loaded.truncatedTo(ChronoUnit.SECONDS);
                stale.put(name, name + age + ". Its limit is " + Durations.format(limit) + ".");
            } else {
                fresh.add(name);
            }
        }
        conditions.begin(project, Conditions.Kind.UNLOADED, unloaded);
        List<String> began = conditions.begin(project, Conditions.Kind.STALE, List.copyOf(stale.keySet()));
        String detail = began.stream().limit(MOST_EXPLAINED).map(stale::get).collect(joining("\n"));
        raise(Event.STALE, project, began, states, "Stale in " + project + ": ", detail);
        List<String> ended = conditions.end(project, Conditions.Kind.STALE, fresh);
        raise(Event.RECOVERY, project, ended, states, "Up to date again in " + project + ": ", "No longer stale.");
    }

    private void raise(
            Event event,
            String project,
            List<String> models,
            Map<TableName, ModelState> states,
            String title,
            String detail) {
        if (!models.isEmpty()) {
            String lastRun = models.stream()
                    .map(model -> states.get(TableName.parse(model)))
                    .filter(Objects::nonNull)
                    .map(ModelState::run)
                    .max(Long::compare)
                    .map(String::valueOf)
                    .orElse(null);
            outbox.add(new Alert(event, project, lastRun, models, title + Alert.names(models), detail));
        }
    }
}
