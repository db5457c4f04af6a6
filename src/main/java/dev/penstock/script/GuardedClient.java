package dev.penstock.script;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.entity.DeflateInputStream;
import org.apache.hc.client5.http.entity.InputStreamFactory;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/**
 * Makes a policy's HTTP client. The policy filters the resolver's answer, which is the very list that the client dials,
 * so a name cannot pass the check with one address and connect with another. Each policy has its own pool, so that no
 * request rides on a connection that another policy allowed.
 */
final class GuardedClient {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int MOST_CONNECTIONS = 1000;

    private GuardedClient() {}

    static CloseableHttpClient create(EgressPolicy policy) {
        LinkedHashMap<String, InputStreamFactory> decoders = new LinkedHashMap<>();
        decoders.put("gzip", body -> new GZIPInputStream(body, BUFFER_BYTES));
        decoders.put("deflate", DeflateInputStream::new);
        Http1Config framing = Http1Config.custom()
                .setBufferSize(BUFFER_BYTES)
                .setMaxLineLength(BUFFER_BYTES)
                .setMaxHeaderCount(200)
                .build();
        return HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setDnsResolver(new Resolver(policy))
                        .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                                .http1Config(framing)
                                .build())
                        .setMaxConnTotal(MOST_CONNECTIONS)
                        .setMaxConnPerRoute(MOST_CONNECTIONS)
                        .setDefaultSocketConfig(
                                SocketConfig.custom().setTcpNoDelay(true).build())
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(Timeout.ofSeconds(15))
                                .setValidateAfterInactivity(TimeValue.ofMilliseconds(100))
                                .build())
                        .build())
                // A proxy would resolve the name itself, out of the policy's sight.
                .setRoutePlanner(new DefaultRoutePlanner(null))
                .setDefaultRequestConfig(RequestConfig.custom()
                        .setProtocolUpgradeEnabled(false)
                        .setAuthenticationEnabled(false)
                        .build())
                .setContentDecoderRegistry(decoders)
                .setUserAgent("Penstock")
                .evictIdleConnections(TimeValue.ofSeconds(30))
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableCookieManagement()
                .disableAuthCaching()
                .disableConnectionState()
                .build();
    }

    private static final class Resolver extends SystemDefaultDnsResolver {
        private final EgressPolicy policy;

        Resolver(EgressPolicy policy) {
            this.policy = policy;
        }

        @Override
        public List<InetSocketAddress> resolve(String host, int port) throws UnknownHostException {
            InetAddress[] found = resolve(host);
            List<InetSocketAddress> permitted = Stream.of(found)
                    .filter(address -> policy.permits(host, port, address))
                    .map(address -> new InetSocketAddress(address, port))
                    .toList();
            if (permitted.isEmpty()) {
                throw EgressPolicy.refusal(host, found[0]);
            }
            return permitted;
        }
    }
}
