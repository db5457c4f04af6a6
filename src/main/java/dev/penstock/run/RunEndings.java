package dev.penstock.run;

import java.sql.Types;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** The two ways out of the queue: a worker ends a run, or somebody cancels it. */
@Component
public class RunEndings {
    private static final String END = """
            update run set status = :status, error = :error, ended_at = clock_timestamp()
            where id = any (array(select run_id from dequeued))
            returning *, pg_notify('penstock', 'ended ' || id)
            """;

    private final Database database;
    private final RunQueue queue;
    private final List<RunListener> listeners;

    RunEndings(Database database, RunQueue queue, ObjectProvider<RunListener> listeners) {
        this.database = database;
        this.queue = queue;
        this.listeners = listeners.orderedStream().toList();
    }

    /** Gives the ended run, or nothing if the lease was gone. */
    Optional<Run> end(Lease lease, Status status, @Nullable String error) {
        String lane = lease.run().lane();
        return database.transaction(() -> {
            queue.lockLane(lane);
            Optional<Run> ended = database.sql("""
                            with dequeued as (
                                delete from run_queue
                                where run_id = (select run_id from run_lease where token = :token for update)
                                returning run_id)
                            """ + END)
                    .param("token", lease.token())
                    .param("status", status.toString())
                    .param("error", error, Types.VARCHAR)
                    .query(Run::read)
                    .optional();
            followUp(ended.stream().toList(), lane);
            return ended;
        });
    }

    /** A run that waits ends at once. One that a worker has keeps its place until the worker has stopped it. */
    void cancel(Run run, String by) {
        cancel("run_id = ?", run.id(), run.lane(), by);
    }

    public void cancelBackfill(long backfill, String by) {
        cancel("lane = ?", Origin.laneOf(backfill), Origin.laneOf(backfill), by);
    }

    /** Cancels the lane's runs that have not started, and leaves the one that has to finish. */
    public void cancelWaiting(String lane, String by) {
        cancel("lane = ? and (select started_at from run where id = run_id) is null", lane, lane, by);
    }

    private void cancel(String condition, Object value, @Nullable String lane, String by) {
        database.transaction(() -> {
            queue.lockLane(lane);
            Long[] runs = database.sql("select run_id from run_queue where " + condition + " for update")
                    .param(value)
                    .query(Long.class)
                    .list()
                    .toArray(Long[]::new);
            database.sql("""
                            update run set cancelled_by = :by where id = any (:runs) and cancelled_by is null
                            returning pg_notify('penstock', 'cancelled')
                            """).param("by", by).param("runs", runs).query().listOfRows();
            List<Run> ended = database.sql("""
                            with dequeued as (
                                delete from run_queue
                                where run_id = any (:runs) and run_id not in (select run_id from run_lease)
                                returning run_id)
                            """ + END)
                    .param("runs", runs)
                    .param("status", Status.CANCELLED.toString())
                    .param("error", null, Types.VARCHAR)
                    .query(Run::read)
                    .list();
            followUp(ended, lane);
        });
    }

    private void followUp(List<Run> ended, @Nullable String lane) {
        ended.forEach(run -> listeners.forEach(listener -> listener.ended(run)));
        if (lane != null) {
            queue.advanceLane(lane);
        }
    }
}
