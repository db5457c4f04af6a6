package dev.penstock.run;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.penstock.load.LoadOptions;
import dev.penstock.load.Workspace;
import dev.penstock.model.Durations;
import dev.penstock.model.Kind;
import dev.penstock.project.ProjectVersion;
import dev.penstock.project.Projects;
import dev.penstock.spi.Cancellation;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.TableName;
import dev.penstock.spi.WorkLog.Level;
import dev.penstock.table.Workspaces;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Takes a claimed run from wherever it had got to, up to its outcome. */
@Component
class RunExecutor {
    private final Database database;
    private final Projects projects;
    private final Workspaces workspaces;
    private final StepStore steps;
    private final RunHistory history;
    private final StepRunner runner;
    private final RunSettings settings;
    private final RunMetrics metrics;

    RunExecutor(
            Database database,
            Projects projects,
            Workspaces workspaces,
            StepStore steps,
            RunHistory history,
            StepRunner runner,
            RunSettings settings,
            RunMetrics metrics) {
        this.database = database;
        this.projects = projects;
        this.workspaces = workspaces;
        this.steps = steps;
        this.history = history;
        this.runner = runner;
        this.settings = settings;
        this.metrics = metrics;
    }

    record Outcome(Status status, @Nullable String error) {}

    /** Throws {@link Lease.Lost} if the rest of the run is for another worker. */
    Outcome execute(RunContext context, Executor threads) {
        try (Cancellation.Registration timer = limitTime(context)) {
            return walk(context, threads);
        } catch (RuntimeException | Error thrown) {
            PenstockException failure = PenstockException.from(thrown);
            if (failure instanceof Lease.Lost || Database.isOutage(thrown)) {
                throw new Lease.Lost();
            }
            if (failure.code() == ErrorCode.CANCELLED) {
                context.log().add(Level.WARN, null, failure.getMessage());
                return new Outcome(Status.CANCELLED, null);
            }
            if (failure.code() == ErrorCode.INTERNAL) {
                context.reportFault(null, thrown);
            }
            context.log().add(Level.ERROR, null, failure.getMessage());
            return new Outcome(Status.FAILED, context.scrubber().text(failure.getMessage()));
        }
    }

    private Outcome walk(RunContext context, Executor threads) {
        Run run = context.run();
        Lease lease = context.lease();
        boolean unsettled = run.origin().followsDeploys() && run.models().isEmpty();
        ProjectVersion version =
                unsettled ? projects.current(run.project()) : projects.version(run.project(), run.version());
        List<TableName> models = unsettled
                ? version.select(run.request().select())
                : run.models().stream()
                        .map(model ->
                                version.compiled().model(TableName.parse(model)).name())
                        .toList();
        if (unsettled) {
            steps.settle(lease, version.number(), models);
        }
        context.log().add(Level.INFO, null, opening(lease, version, models.size()));
        Map<TableName, Step> earlier = lease.resumed() ? earlierSteps(lease) : Map.of();
        GraphWalk.Result result;
        try (Workspace workspace = workspaces.open(version, options(run, version))) {
            workspace.secrets().forEach(context.scrubber()::addSecret);
            GraphWalk.Hands hands = new GraphWalk.Hands(
                    model -> runner.run(context, workspace, model), ends -> store(context, ends), threads);
            result = new GraphWalk(context, version, workspace, settings, hands).walk(models, earlier);
        }
        boolean cancelled = result.steps().containsValue(Status.CANCELLED);
        if (cancelled || result.steps().size() < models.size()) {
            context.work().check();
            throw new Lease.Lost();
        }
        Status status = result.error() == null ? Status.SUCCEEDED : Status.FAILED;
        context.log().add(status == Status.FAILED ? Level.ERROR : Level.INFO, null, closing(run, status, result));
        return new Outcome(status, result.error());
    }

    private void store(RunContext context, List<StepEnd> ends) {
        database.patiently(() -> steps.end(context.lease(), ends));
        ends.forEach(end -> metrics.stepEnded(context.run(), end, Duration.ZERO));
    }

    private Map<TableName, Step> earlierSteps(Lease lease) {
        if (!lease.run().request().publishes()) {
            steps.restart(lease);
        }
        return history.storedSteps(List.of(lease.run())).stream()
                .collect(toMap(step -> TableName.parse(step.model()), step -> step));
    }

    private LoadOptions options(Run run, ProjectVersion version) {
        Origin origin = run.origin();
        RunRequest request = run.request();
        Optional<LoadOptions.Interval> interval = Optional.empty();
        if (origin.intervalStart() != null && origin.intervalEnd() != null) {
            Map<TableName, Instant> later = origin.advancesSchedule() ? laterStarts(run, version) : Map.of();
            interval = Optional.of(new LoadOptions.Interval(origin.intervalStart(), origin.intervalEnd(), later));
        }
        return new LoadOptions(
                Long.toString(run.id()),
                request.loadMode(),
                request.fullRefresh(),
                request.variables(),
                interval,
                origin.backfill() != null,
                request.runScripts());
    }

    /**
     * A failed interval is covered again, and an append would then add the same rows twice. So it starts where its rows
     * ended, and so does a model that feeds it, as far as everything downstream of that model has got.
     */
    private Map<TableName, Instant> laterStarts(Run run, ProjectVersion version) {
        Set<TableName> appends = Maps.filterValues(
                        version.models(), model -> model.directives().kind() == Kind.APPEND)
                .keySet();
        Map<TableName, Instant> loaded = appends.isEmpty() ? Map.of() : steps.loadedUntil(run);
        Set<TableName> selected = Set.copyOf(
                loaded.isEmpty() ? List.of() : version.select(run.request().select()));
        Map<TableName, Instant> starts = new HashMap<>();
        for (TableName model : Sets.intersection(version.graph().withUpstream(appends), loaded.keySet())) {
            Set<TableName> needing = appends.contains(model)
                    ? Set.of(model)
                    : Sets.intersection(version.graph().withDownstream(Set.of(model)), selected);
            if (loaded.keySet().containsAll(needing)) {
                needing.stream()
                        .map(loaded::get)
                        .min(Comparator.naturalOrder())
                        .ifPresent(start -> starts.put(model, start));
            }
        }
        return starts;
    }

    private static Cancellation.Registration limitTime(RunContext context) {
        String timeout = context.run().request().timeout();
        if (timeout == null) {
            return () -> {};
        }
        return context.work()
                .cancelAfter(
                        Durations.parse(timeout).minus(age(context.run())),
                        "The run took longer than its timeout of " + timeout + ".");
    }

    private static Duration age(Run run) {
        Instant now = Instant.now();
        return Duration.between(Objects.requireNonNullElse(run.startedAt(), now), now);
    }

    private static String opening(Lease lease, ProjectVersion version, int models) {
        Origin origin = lease.run().origin();
        if (lease.resumed()) {
            return "Resumed, since the worker that had this run stopped.";
        }
        return "Started by " + origin.startedBy() + ", with version " + version.number() + " of " + version.project()
                + ", "
                + models + (models == 1 ? " model" : " models")
                + (origin.intervalEnd() == null
                        ? "."
                        : ", from " + origin.intervalStart() + " to " + origin.intervalEnd() + ".");
    }

    private static String closing(Run run, Status status, GraphWalk.Result result) {
        String counts = result.steps().values().stream()
                .collect(groupingBy(step -> step, TreeMap::new, counting()))
                .entrySet()
                .stream()
                .map(entry -> entry.getValue() + " " + entry.getKey())
                .collect(joining(", "));
        return "The run " + status + " in " + ReportText.duration(age(run))
                + (counts.isEmpty() ? "." : ": " + counts + ".");
    }
}
