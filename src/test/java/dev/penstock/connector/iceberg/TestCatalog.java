package dev.penstock.connector.iceberg;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.penstock.lake.OutsideTable;
import dev.penstock.script.TestApi;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;

/** A REST catalog on loopback, served by Iceberg's own handlers. It has a path prefix, and lists one item a page. */
final class TestCatalog implements AutoCloseable {
    static final String WAREHOUSE = "main house";
    static final String CLIENT_SECRET = "the client's secret & more";
    private static final String SEPARATOR = "%1F";

    final TestApi api = new TestApi().on("/api/v1/oauth/tokens", this::issue).on("/api/v1/", this::serve);
    volatile String token = "first-token-of-the-catalog";

    private final InMemoryCatalog catalog = new InMemoryCatalog();
    private final ObjectMapper json = new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

    TestCatalog() {
        catalog.initialize("test", Map.of());
        RESTSerializers.registerAll(json);
    }

    String url() {
        return api.url() + "/api";
    }

    void register(String name, OutsideTable table) {
        TableIdentifier identifier = TableIdentifier.parse(name);
        for (int depth = 1; depth <= identifier.namespace().length(); depth++) {
            Namespace namespace =
                    Namespace.of(Arrays.copyOf(identifier.namespace().levels(), depth));
            if (!catalog.namespaceExists(namespace)) {
                catalog.createNamespace(namespace);
            }
        }
        catalog.dropTable(identifier, false);
        catalog.registerTable(identifier, table.current().metadataFileLocation());
    }

    private void issue(TestApi.Call call) throws IOException {
        Map<String, String> form = RESTUtil.decodeFormData(call.body());
        if (form.equals(Map.of(
                "grant_type", "client_credentials",
                "client_id", "reader",
                "client_secret", CLIENT_SECRET,
                "scope", "catalog"))) {
            call.reply(json.writeValueAsString(Map.of("access_token", token, "token_type", "bearer")));
        } else {
            call.reply(401, json.writeValueAsString(Map.of("error_description", "No client has " + call.body())));
        }
    }

    private void serve(TestApi.Call call) throws IOException {
        String credentials = call.header("Authorization");
        if (!("Bearer " + token).equals(credentials)) {
            refuse(call, 401, "Nobody has " + credentials);
            return;
        }
        try {
            call.reply(json.writeValueAsString(answer(call)));
        } catch (NoSuchTableException | NoSuchNamespaceException e) {
            refuse(call, 404, e.getMessage());
        }
    }

    private RESTResponse answer(TestApi.Call call) {
        String[] path = call.uri().getRawPath().substring("/api/v1/".length()).split("/");
        Map<String, String> query = call.params();
        if (path[0].equals("config") && WAREHOUSE.equals(query.get("warehouse"))) {
            return ConfigResponse.builder()
                    .withOverride("prefix", "house")
                    .withOverride("uri", api.url() + "/elsewhere")
                    .build();
        }
        if (!path[0].equals("house")) {
            throw new NoSuchNamespaceException("There is no such warehouse");
        }
        if (path.length == 2) {
            Namespace parent = query.containsKey("parent")
                    ? RESTUtil.namespaceFromQueryParam(query.get("parent"), SEPARATOR)
                    : Namespace.empty();
            return CatalogHandlers.listNamespaces(catalog, parent, query.getOrDefault("pageToken", ""), "1");
        }
        Namespace namespace = RESTUtil.decodeNamespace(path[2], SEPARATOR);
        return path.length == 4
                ? CatalogHandlers.listTables(catalog, namespace, query.getOrDefault("pageToken", ""), "1")
                : CatalogHandlers.loadTable(
                        catalog, TableIdentifier.of(namespace, RESTUtil.decodeString(path[4])), SnapshotMode.ALL);
    }

    private void refuse(TestApi.Call call, int status, String message) throws IOException {
        call.reply(
                status,
                json.writeValueAsString(ErrorResponse.builder()
                        .responseCode(status)
                        .withType("Refused")
                        .withMessage(message)
                        .build()));
    }

    @Override
    public void close() {
        api.close();
    }
}
