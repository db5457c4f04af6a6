package dev.penstock.helm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import org.jspecify.annotations.Nullable;

/** Real Helm, in a process of its own. Its look-ups go to a stand-in for the API server, which holds given objects. */
final class Helm implements AutoCloseable {
    static final String NAMESPACE = "data";
    private static final String LIBRARY = "helm-linux-amd64.so";
    private static final List<Map<String, Object>> KINDS = List.of(
            Map.of("name", "secrets", "kind", "Secret", "namespaced", true),
            Map.of("name", "configmaps", "kind", "ConfigMap", "namespaced", true));

    private final Path folder;
    private final HttpServer cluster = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final Process process;
    private final Scanner answers;
    private volatile List<HasMetadata> installed = List.of();

    /** Helm's refusal of the values. */
    static final class Refusal extends RuntimeException {
        Refusal(String message) {
            super(message);
        }
    }

    Helm(Path folder) throws IOException {
        this.folder = folder;
        List<String> command = new ArrayList<>();
        if (!System.getProperty("os.arch").equals("amd64")) {
            command.addAll(List.of("qemu-x86_64", "-L", "/usr/x86_64-linux-gnu"));
        }
        command.addAll(
                List.of(compile().toString(), Path.of("helm").toRealPath().toString(), NAMESPACE));
        Path configuration = Files.writeString(
                folder.resolve("kubeconfig"), """
                clusters: [{name: test, cluster: {server: "http://127.0.0.1:%d"}}]
                contexts: [{name: test, context: {cluster: test}}]
                current-context: test
                """.formatted(cluster.getAddress().getPort()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectError(folder.resolve("errors").toFile());
        // Nothing of the user's may lead Helm to a real cluster.
        builder.environment().clear();
        builder.environment().putAll(Map.of("KUBECONFIG", configuration.toString(), "HOME", folder.toString()));
        // Go's threads and signals are what an emulator gets wrong.
        builder.environment().putAll(Map.of("GOMAXPROCS", "1", "GODEBUG", "asyncpreemptoff=1"));
        this.process = builder.start();
        this.answers = new Scanner(process.getInputStream(), UTF_8).useDelimiter("\0");
        cluster.createContext("/", this::answer);
        cluster.start();
    }

    String lint() {
        return call("lint", "penstock", "", List.of());
    }

    String notes(String values) {
        return call("notes", "penstock", values, List.of());
    }

    Release install(String values) {
        return install("penstock", values, List.of());
    }

    Release install(String name, String values, List<HasMetadata> inCluster) {
        return Release.parse(call("template", name, values, inCluster));
    }

    Release upgrade(Release before, String values) {
        return install("penstock", values, before.objects());
    }

    private String call(String command, String release, String values, List<HasMetadata> inCluster) {
        installed = inCluster;
        try {
            Path file = Files.writeString(folder.resolve("values.yaml"), values);
            process.getOutputStream().write((command + " " + release + " " + file + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            if (!answers.hasNext()) {
                throw new IllegalStateException("Helm ended: " + Files.readString(folder.resolve("errors")));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String[] answer = answers.next().split("\n", 2);
        if (!answer[0].equals("ok")) {
            throw new Refusal(answer[1]);
        }
        return answer[1];
    }

    private Path compile() throws IOException {
        for (String name : List.of(LIBRARY, "helm-linux-amd64.h", "helm/helm.c")) {
            Files.write(
                    folder.resolve(Path.of(name).getFileName()), Resources.toByteArray(Resources.getResource(name)));
        }
        Process compiler = new ProcessBuilder(
                        "x86_64-linux-gnu-gcc",
                        "helm.c",
                        folder.resolve(LIBRARY).toString(),
                        "-o",
                        "helm")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.onExit().join().exitValue()).as("%s", output).isZero();
        return folder.resolve("helm");
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Object found = find(exchange.getRequestURI().getPath());
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(found == null ? 404 : 200, found == null ? -1 : 0);
            if (found != null) {
                exchange.getResponseBody().write(Release.MAPPER.writeValueAsBytes(found));
            }
        }
    }

    private @Nullable Object find(String path) {
        String namespace = "/api/v1/namespaces/" + NAMESPACE + "/";
        if (path.equals("/api/v1")) {
            return Map.of("kind", "APIResourceList", "groupVersion", "v1", "resources", KINDS);
        }
        if (path.equals(namespace + "configmaps")) {
            List<HasMetadata> items = installed.stream()
                    .filter(object -> object.getKind().equals("ConfigMap"))
                    .toList();
            return Map.of("apiVersion", "v1", "kind", "ConfigMapList", "items", items);
        }
        return installed.stream()
                .filter(object -> path.equals(namespace + object.getPlural() + "/"
                        + object.getMetadata().getName()))
                .findFirst()
                .orElse(null);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        cluster.stop(0);
    }
}
