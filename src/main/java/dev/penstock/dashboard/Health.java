package dev.penstock.dashboard;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.penstock.access.Caller;
import dev.penstock.model.Directive;
import dev.penstock.model.Durations;
import dev.penstock.model.Kind;
import dev.penstock.model.Model;
import dev.penstock.project.ModelView;
import dev.penstock.project.ProjectVersion;
import dev.penstock.run.RunHistory;
import dev.penstock.run.RunHistory.ModelState;
import dev.penstock.spi.TableName;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Works out which models are failing, running or stale. */
@Component
class Health {
    private final RunHistory history;
    private final Activity activity;
    private final Clock clock;

    Health(RunHistory history, Activity activity, Clock clock) {
        this.history = history;
        this.activity = activity;
        this.clock = clock;
    }

    record Overdue(
            String project,
            TableName model,
            String reason,
            @Nullable Instant freshAt) {}

    /** A table's number of rows is left out for a caller who may not read it. */
    List<ModelHealth> of(Caller caller, ProjectVersion version, List<Model> models) {
        String project = version.project();
        Map<TableName, ModelState> states = history.modelStates(project);
        Map<String, Long> running = activity.running(project).stream()
                .collect(Collectors.toMap(Activity.Cell::model, Activity.Cell::run, Math::max));
        List<Model> withInputs = models.stream()
                .flatMap(
                        model -> Stream.concat(Stream.of(model.name()), version.graph().parents(model.name()).stream()))
                .distinct()
                .map(name -> version.compiled().model(name).model())
                .toList();
        Map<String, Activity.Facts> facts =
                Maps.uniqueIndex(activity.facts(version, withInputs), Activity.Facts::model);
        return models.stream()
                .map(model -> {
                    TableName name = model.name();
                    Optional<ModelState> state = Optional.ofNullable(states.get(name));
                    Activity.Facts own = requireNonNull(facts.get(name.toString()));
                    Long run = running.get(name.toString());
                    return new ModelHealth(
                            ModelView.of(model, version.graph()),
                            run != null
                                    ? "running"
                                    : state.map(last -> last.status().toString())
                                            .orElse("new"),
                            run != null ? run : state.map(ModelState::run).orElse(null),
                            state.map(ModelState::endedAt).orElse(null),
                            state.flatMap(last -> staleness(version, model, last, facts))
                                    .orElse(null),
                            caller.canRead(project, name) && model.directives().kind() != Kind.VIEW ? own.rows() : null,
                            version.compiled().model(name).checks().size(),
                            own.failedChecks());
                })
                .toList();
    }

    /** The models that are past their {@code stale_after}. */
    List<Overdue> overdue(ProjectVersion version) {
        List<Model> watched = version.models().values().stream()
                .filter(model -> model.directives().has(Directive.STALE_AFTER))
                .toList();
        Map<TableName, ModelState> states = watched.isEmpty() ? Map.of() : history.modelStates(version.project());
        return watched.stream()
                .flatMap(model -> Stream.ofNullable(states.get(model.name()))
                        .flatMap(state -> lateness(model, state).stream()
                                .map(reason -> new Overdue(version.project(), model.name(), reason, state.freshAt()))))
                .toList();
    }

    private Optional<String> staleness(
            ProjectVersion version, Model model, ModelState state, Map<String, Activity.Facts> facts) {
        if (requireNonNull(facts.get(model.name().toString())).edited()) {
            return Optional.of("Its file has changed since its last run.");
        }
        Instant freshAt = state.freshAt();
        return lateness(model, state)
                .or(() -> version.graph().parents(model.name()).stream()
                        .filter(parent -> {
                            Instant changedAt =
                                    requireNonNull(facts.get(parent.toString())).changedAt();
                            return freshAt != null
                                    && changedAt != null
                                    && changedAt.isAfter(freshAt)
                                    && model.directives().kind() != Kind.VIEW;
                        })
                        .findFirst()
                        .map(parent -> parent + " has loaded since."));
    }

    private Optional<String> lateness(Model model, ModelState state) {
        Instant freshAt = state.freshAt();
        return model.directives()
                .staleAfter()
                .filter(limit -> freshAt == null || freshAt.plus(limit).isBefore(clock.instant()))
                .map(limit -> freshAt == null
                        ? "It has never loaded."
                        : "It has not loaded for over " + Durations.format(limit) + ".");
    }
}
