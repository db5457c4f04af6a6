package dev.penstock.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import dev.penstock.spi.PenstockException;
import java.io.IOException;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.core5.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EgressPolicyTest {
    private static final EgressPolicy DEFAULT = EgressPolicy.allowing("");

    @ParameterizedTest
    @ValueSource(strings = {"93.184.216.34", "172.32.0.1", "100.128.0.1", "2606:2800:220::1", "64:ff9b::5db8:d822"})
    void permitsPublicAddresses(String address) {
        assertThat(permits(DEFAULT, "api.example.com", 443, address)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "127.0.0.1",
                "127.8.9.1",
                "0.0.0.0",
                "10.1.2.3",
                "172.31.255.255",
                "192.168.0.1",
                "100.64.0.1",
                "::1",
                "::",
                "fd12::1",
                "fec0::1",
                "::ffff:10.0.0.1",
                "::10.0.0.1",
                "64:ff9b::7f00:1",
                "64:ff9b:1::1",
                "2002:a00:1::"
            })
    void permitsPrivateAddressesOnlyWhenGranted(String address) {
        assertThat(permits(DEFAULT, "api.example.com", 443, address)).isFalse();
        assertThat(permits(EgressPolicy.GRANTED, "api.example.com", 443, address))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "169.254.169.254",
                "169.254.0.1",
                "fe80::1",
                "fd00:ec2::254",
                "100.100.100.200",
                "224.0.0.1",
                "::ffff:169.254.0.1",
                "64:ff9b::a9fe:a9fe",
                "2002:a9fe:a9fe::"
            })
    void neverPermitsLinkLocalAddresses(String address) {
        assertThat(permits(EgressPolicy.GRANTED, "listed", 80, address)).isFalse();
        assertThat(permits(EgressPolicy.allowing("listed, " + address), "listed", 80, address))
                .isFalse();
    }

    @Test
    void theListHasRangesNamesAndPorts() {
        EgressPolicy policy = EgressPolicy.allowing("10.2.0.0/15, CRM.internal:8443 *.corp.example,[::1]:81,fd12::/16");

        assertThat(permits(policy, "any", 80, "10.3.255.255")).isTrue();
        assertThat(permits(policy, "any", 80, "10.4.0.0")).isFalse();
        assertThat(permits(policy, "any", 80, "fd12::7")).isTrue();
        assertThat(permits(policy, "crm.INTERNAL.", 8443, "192.168.1.1")).isTrue();
        assertThat(permits(policy, "crm.internal", 22, "192.168.1.1")).isFalse();
        assertThat(permits(policy, "a.corp.example", 80, "192.168.1.1")).isTrue();
        assertThat(permits(policy, "acorp.example", 80, "192.168.1.1")).isFalse();
        assertThat(permits(policy, "any", 81, "::1")).isTrue();
        assertThat(permits(policy, "any", 82, "::1")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0.0.0/33", "http://host", "host/8", "*", "host:port"})
    void refusesAMalformedEntry(String entry) {
        assertThatThrownBy(() -> EgressPolicy.allowing(entry))
                .hasMessageContaining("PENSTOCK_EGRESS_ALLOW has the entry " + entry);
    }

    @Test
    void theClientDialsOnlyWhatIsPermittedAndFollowsNoRedirect() throws IOException {
        try (TestApi api = new TestApi().on("/", call -> call.reply(302, "", "Location", "/again"))) {
            assertThat(status(EgressPolicy.allowing(api.hostAndPort()), api.url()))
                    .isEqualTo(302);

            for (String url : new String[] {api.url(), api.url().replace("127.0.0.1", "localhost")}) {
                assertThatThrownBy(() -> status(DEFAULT, url))
                        .isInstanceOf(PenstockException.class)
                        .hasMessageContaining("loopback or private");
            }
            assertThat(api.calls()).hasSize(1);
        }
    }

    private static int status(EgressPolicy policy, String url) throws IOException {
        return policy.client().execute(new HttpGet(url), HttpResponse::getCode);
    }

    private static boolean permits(EgressPolicy policy, String host, int port, String address) {
        return policy.permits(host, port, InetAddresses.forString(address));
    }
}
