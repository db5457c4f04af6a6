package dev.penstock.testing;

import dev.penstock.web.ProblemResolver;
import jakarta.servlet.ServletContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.context.support.WebApplicationContextUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** One method and path that Penstock's own controllers serve. */
public record Route(String method, String pattern, HandlerMethod handler) {
    public static List<Route> all(TestServer server) {
        List<Route> routes = new ArrayList<>();
        mapping(server).getHandlerMethods().forEach((info, handler) -> {
            if (handler.getBeanType().getName().startsWith("dev.penstock.") && handler.getBeanType() != ProblemResolver.class) {
                Set<RequestMethod> methods = info.getMethodsCondition().getMethods();
                for (RequestMethod method : methods.isEmpty() ? Set.of(RequestMethod.GET, RequestMethod.POST) : methods) {
                    info.getPatternValues().forEach(pattern -> routes.add(new Route(method.name(), pattern, handler)));
                }
            }
        });
        routes.sort(Comparator.comparing(Route::pattern).thenComparing(Route::method));
        return routes;
    }

    public static RequestMappingHandlerMapping mapping(TestServer server) {
        return WebApplicationContextUtils.getRequiredWebApplicationContext(server.bean(ServletContext.class)).getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class);
    }

    @Override
    public String toString() {
        return method + " " + pattern;
    }
}
