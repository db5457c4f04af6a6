package dev.penstock.dashboard;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.penstock.model.Model;
import dev.penstock.project.ProjectVersion;
import dev.penstock.run.Run;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The questions about runs that only pages ask. None of them reads more rows as history grows. */
@Component
class Activity {
    static final Duration CHARTED = Duration.ofDays(14);

    private final JdbcClient sql;
    private final Clock clock;

    /** Counting a busy fortnight takes longer than the rest of the home page, and its older hours hardly change. */
    private final Cache<Instant, List<Outcome>> settled = Caffeine.newBuilder()
            .maximumSize(2)
            .expireAfterWrite(Duration.ofMinutes(5))
            .build();

    Activity(JdbcClient sql, Clock clock) {
        this.sql = sql;
        this.clock = clock;
    }

    /** How many of a project's runs that were created in an hour ended in a status. */
    record Outcome(String project, Instant hour, String status, long runs) {}

    record Failure(
            String project,
            String model,
            long run,
            Instant endedAt,
            @Nullable String error) {}

    record Freshness(String model, @Nullable Instant freshAt) {}

    record Cell(long run, String model, String status) {}

    List<Outcome> outcomes() {
        Instant now = clock.instant();
        Instant split = now.truncatedTo(ChronoUnit.HOURS).minus(1, ChronoUnit.HOURS);
        return Stream.concat(
                        settled.get(split, end -> outcomes(end.minus(CHARTED), end)).stream(),
                        outcomes(split, now.plus(1, ChronoUnit.HOURS)).stream())
                .toList();
    }

    /** The models whose latest step failed, newest first. */
    List<Failure> failures(Collection<String> projects) {
        return sql.sql("""
                select state.project, state.model, state.run_id as run, state.ended_at,
                    (select failure ->> 'message' from step where run_id = state.run_id and model = state.model) as error
                from model_state state where status = 'failed' and project = any (?) order by ended_at desc
                """)
                .param(projects.toArray(String[]::new))
                .query(Failure.class)
                .list();
    }

    /** Statuses alone: whole steps would bring thousands of reports along. */
    List<Cell> cells(List<Run> runs, List<String> models) {
        return sql.sql("select run_id as run, model, status from step where run_id = any (?) and model = any (?)")
                .params(runs.stream().mapToLong(Run::id).toArray(), models.toArray(String[]::new))
                .query(Cell.class)
                .list();
    }

    /** The models that a run which publishes is working on now, each with that run. */
    List<Cell> running(String project) {
        return sql.sql("""
                select run_id as run, model, 'running' as status from (select distinct run_id, model from step_lock) held
                where (select project = ? and publishes from run where id = run_id)
                """).param(project).query(Cell.class).list();
    }

    /**
     * What a model's health is worked out from. One that has never run has no status.
     *
     * @param edited whether its file has changed since the run that last took it
     * @param changedAt when its table last changed
     * @param failedChecks in the step that last loaded it, or failed to
     */
    record Facts(
            String model,
            @Nullable String status,
            @Nullable Long run,
            @Nullable Instant endedAt,
            @Nullable Instant freshAt,
            boolean edited,
            @Nullable Long rows,
            @Nullable Instant changedAt,
            int failedChecks) {}

    List<Facts> facts(ProjectVersion version, Collection<Model> models) {
        return sql.sql("""
                select given.model, state.status, state.run_id as run, state.ended_at, state.fresh_at,
                    stored.row_count as rows, stored.updated_at as changed_at,
                    coalesce(run.version <> :version and (
                        select count(*) < 2 or min(digest) <> max(digest) from project_file
                        where project = :project and version in (run.version, :version) and path = given.file), false) as edited,
                    (select count(*) from json_array_elements((
                        select report -> 'checks' from step
                        where model = given.model and run_id = case when state.status = 'failed' then state.run_id else (
                            select run_id::bigint from lake_history
                            where folder = stored.folder and run_id ~ '^[0-9]+$' order by revision desc limit 1) end)) result
                     where result ->> 'passed' = 'false') as failed_checks
                from unnest(:models, :files) given (model, file)
                left join lateral (select * from model_state where project = :project and model = given.model limit 1) state on true
                left join lateral (select version from run where id = state.run_id limit 1) run on true
                left join lateral (select * from lake_table where project = :project and name = given.model limit 1) stored on true
                """)
                .param("project", version.project())
                .param("version", version.number())
                .param(
                        "models",
                        models.stream().map(model -> model.name().toString()).toArray(String[]::new))
                .param("files", models.stream().map(Model::file).toArray(String[]::new))
                .query(Facts.class)
                .list();
    }

    /** The models that have run, and have not been up to date since a time. */
    List<Freshness> behind(String project, Instant time) {
        return sql.sql(
                        "select model, fresh_at from model_state where project = ? and (fresh_at is null or fresh_at < ?)")
                .params(project, Timestamp.from(time))
                .query(Freshness.class)
                .list();
    }

    private List<Outcome> outcomes(Instant from, Instant to) {
        return sql.sql("""
                select project, date_bin('1 hour', created_at, 'epoch') as hour, status, count(*) as runs from run
                where created_at >= ? and created_at < ? and publishes and ended_at is not null group by 1, 2, 3
                """)
                .params(Timestamp.from(from), Timestamp.from(to))
                .query(Outcome.class)
                .list();
    }
}
