package dev.penstock.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run as users see it.
 *
 * @param request with secret-looking variables masked
 * @param steps in graph order; absent from a list that did not ask for them
 */
public record RunDetail(
        @JsonUnwrapped Run run,
        @JsonUnwrapped RunRequest request,
        @Nullable String waitingFor,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Step> steps) {}
