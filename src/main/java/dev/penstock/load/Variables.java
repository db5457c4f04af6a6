package dev.penstock.load;

import dev.penstock.engine.Catalog;
import dev.penstock.model.Manifest;
import dev.penstock.spi.DataType;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The variables of one step or query: the run's over the project's over those in {@code penstock.yaml}. */
final class Variables {
    static final Set<String> INTERVAL = Set.of("interval_start", "interval_end");

    private final Surroundings surroundings;
    private final Manifest manifest;
    private final Map<String, String> ofRun;
    private final Map<String, Optional<Catalog.Variable>> builtIn = new HashMap<>();

    Variables(Surroundings surroundings, Manifest manifest, Map<String, String> ofRun) {
        this.surroundings = surroundings;
        this.manifest = manifest;
        this.ofRun = ofRun;
    }

    void setInterval(Instant start, Instant end) {
        builtIn.put("interval_start", Optional.of(new Catalog.Variable(start.toString(), DataType.Scalar.TIMESTAMPTZ)));
        builtIn.put("interval_end", Optional.of(new Catalog.Variable(end.toString(), DataType.Scalar.TIMESTAMPTZ)));
    }

    void setCursor(Optional<Catalog.Variable> lastValue, boolean isBackfill) {
        builtIn.put("incr_last_value", lastValue);
        builtIn.put(
                "incr_is_backfill",
                Optional.of(new Catalog.Variable(Boolean.toString(isBackfill), DataType.Scalar.BOOLEAN)));
    }

    /** The value that scripts see, a secret one too. */
    Optional<String> environment(String name) {
        return find(ofRun, name)
                .or(() -> find(surroundings.variables(), name).map(Surroundings.Variable::value))
                .or(() -> find(manifest.variables(), name));
    }

    /** The value that SQL sees. */
    Optional<Catalog.Variable> forSql(String name) {
        Optional<Optional<Catalog.Variable>> own = find(builtIn, name);
        if (own.isPresent()) {
            return own.get();
        }
        if (INTERVAL.contains(name.toLowerCase(Locale.ROOT))) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST,
                    name + " is set only in a scheduled run or a backfill, and this is neither.");
        }
        if (find(surroundings.variables(), name)
                .filter(Surroundings.Variable::secret)
                .isPresent()) {
            throw new PenstockException(
                    ErrorCode.FORBIDDEN,
                    name + " is a secret variable, which getvariable cannot read. A script can, with env.get.");
        }
        return environment(name).map(value -> new Catalog.Variable(value, DataType.Scalar.VARCHAR));
    }

    /** Names match without their case, as DuckDB's variables do. */
    private static <T> Optional<T> find(Map<String, T> values, String name) {
        return Optional.ofNullable(values.get(name))
                .or(() -> values.entrySet().stream()
                        .filter(entry -> entry.getKey().equalsIgnoreCase(name))
                        .map(Map.Entry::getValue)
                        .findFirst());
    }
}
