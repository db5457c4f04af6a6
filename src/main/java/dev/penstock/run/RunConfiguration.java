package dev.penstock.run;

import java.time.Duration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(RunSettings.class)
class RunConfiguration {
    @Bean
    Routine retentionRoutine(Retention retention, RunSettings settings) {
        return new Routine("retention", Duration.ofMinutes(10), settings.works(), retention::sweep);
    }
}
