package dev.penstock.dashboard;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.penstock.project.ModelView;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.ser.std.ToStringSerializer;

/**
 * A model with how it stands, as the graph and the lists show it.
 *
 * @param status that of its latest step, or {@code new} before the first
 * @param run the one that the status comes from
 * @param stale why its table is out of date, if it is
 */
record ModelHealth(
        @JsonUnwrapped ModelView model,
        String status,

        @JsonSerialize(using = ToStringSerializer.class) @Nullable
        Long run,

        @Nullable Instant ranAt,
        @Nullable String stale,
        @Nullable Long rows,
        int checks,
        int failedChecks) {}
