package dev.penstock.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.connection.Secrets;
import dev.penstock.testing.TestServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class ServerLogTest {
    @Test
    void masksStoredAndConfiguredSecretsInAnUnforeseenFailure(CapturedOutput output) {
        TestServer.shared().bean(Secrets.class).encrypt("k9!p@ss/w+rd");

        String detail = Problems.of(new IllegalStateException(
                        "sent " + TestServer.TOKEN, new IOException("to /k9%21p%40ss%2Fw%2Brd/items")))
                .detail();

        assertThat(output.getAll())
                .contains(
                        detail.replaceAll(".* under |\\.$", ""),
                        "IllegalStateException: sent [REDACTED]",
                        "to /[REDACTED]/items")
                .doesNotContain(TestServer.TOKEN, "k9%21");
    }
}
