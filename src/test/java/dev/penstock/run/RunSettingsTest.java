package dev.penstock.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.web.StartupException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class RunSettingsTest {
    @Test
    void readsVariablesAndHasDefaultsForTheRest() {
        RunSettings settings = read("PENSTOCK_RUN_RETENTION", "7");
        assertThat(settings.runRetention()).isEqualTo(Duration.ofDays(7));
        assertThat(settings.lease()).isEqualTo(Duration.ofSeconds(30));
    }

    @ParameterizedTest
    @CsvSource({
        "PENSTOCK_ROLE, boss",
        "PENSTOCK_LEASE, soon",
        "PENSTOCK_LEASE, 10ms",
        "PENSTOCK_WORKER_RUNS, 0",
        "PENSTOCK_STEP_LOG_SIZE, big"
    })
    void aValueThatCannotBeUsedIsRefusedByItsVariablesName(String name, String value) {
        assertThatThrownBy(() -> read(name, value))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith(name + " ");
    }

    private static RunSettings read(String name, String value) {
        StandardEnvironment environment = new StandardEnvironment();
        String source = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        environment
                .getPropertySources()
                .replace(source, new SystemEnvironmentPropertySource(source, Map.of(name, value)));
        return RunSettings.read(environment);
    }
}
