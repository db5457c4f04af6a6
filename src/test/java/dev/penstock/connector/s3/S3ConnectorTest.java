package dev.penstock.connector.s3;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.connector.ConnectorContract;
import dev.penstock.spi.Settings;
import dev.penstock.testing.TestS3;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3ConnectorTest extends ConnectorContract {
    @Override
    protected String type() {
        return "s3";
    }

    @Override
    protected Settings working() {
        return new Settings(TestS3.newRoot());
    }

    @Override
    protected List<Settings> broken() {
        return List.of(
                with("secret_access_key", "not-the-secret"),
                with("access_key_id", "nobody"),
                with("root", "s3://absent"));
    }

    private static Settings with(String name, String value) {
        Map<String, String> properties = TestS3.newRoot();
        properties.put(name, value);
        return new Settings(properties);
    }

    @ParameterizedTest
    @CsvSource({
        "root,bucket/x",
        "root,s3://bucket/../x",
        "endpoint,ftp://host",
        "endpoint,https://user:secret@host",
        "region,a.b/",
        "anonymous,true"
    })
    void malformedSettingsAreRefusedByName(String name, String value) {
        assertThatThrownBy(() -> connector().validate(with(name, value))).hasMessageContaining(name);
    }
}
