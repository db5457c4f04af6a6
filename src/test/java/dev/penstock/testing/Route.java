package dev.penstock.testing;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.penstock.web.ProblemResolver;
import jakarta.servlet.ServletContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.context.support.WebApplicationContextUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** One method and path that Penstock's own controllers serve. */
public record Route(String method, String pattern, RequestMappingInfo conditions, HandlerMethod handler) {
    public static List<Route> all(TestServer server) {
        List<Route> routes = new ArrayList<>();
        mapping(server).getHandlerMethods().forEach((info, handler) -> {
            if (handler.getBeanType().getName().startsWith("dev.penstock.")
                    && handler.getBeanType() != ProblemResolver.class) {
                Set<RequestMethod> methods = info.getMethodsCondition().getMethods();
                for (RequestMethod method :
                        methods.isEmpty() ? Set.of(RequestMethod.GET, RequestMethod.POST) : methods) {
                    info.getPatternValues()
                            .forEach(pattern -> routes.add(new Route(method.name(), pattern, info, handler)));
                }
            }
        });
        routes.sort(Comparator.comparing(Route::pattern).thenComparing(Route::method));
        return routes;
    }

    public static RequestMappingHandlerMapping mapping(TestServer server) {
        return WebApplicationContextUtils.getRequiredWebApplicationContext(server.bean(ServletContext.class))
                .getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class);
    }

    /** Calls it with an empty body, naming this project, the first of any fixed choices, and otherwise things that do not exist. */
    public TestClient.Reply call(TestClient client, String project) {
        return call(client, project, "999999999");
    }

    public TestClient.Reply call(TestClient client, String project, String otherVariables) {
        String path = pattern.replace("{project}", project)
                .replaceAll("\\{\\w+:([\\w-]+)(\\|[\\w-]+)*}", "$1")
                .replaceAll("\\{[^/]*}|\\*+", otherVariables);
        String query = conditions.getParamsCondition().getExpressions().stream()
                .filter(parameter -> !parameter.isNegated())
                .map(parameter -> parameter.getName() + "=" + requireNonNullElse(parameter.getValue(), "1"))
                .collect(joining("&", "?", ""));
        Object type = Iterables.getFirst(
                conditions.getConsumesCondition().getConsumableMediaTypes(), MediaType.APPLICATION_JSON);
        return client.withHeader("Content-Type", type.toString())
                .send(method, path + query, method.equals("GET") ? null : "{}");
    }

    @Override
    public String toString() {
        return method + " " + pattern;
    }
}
