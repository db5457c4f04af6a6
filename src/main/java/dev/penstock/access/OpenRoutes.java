package dev.penstock.access;

import com.google.common.base.Suppliers;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** The requests that need no session or token: health probes, assets, and handlers that say they are public. */
@Component
final class OpenRoutes implements RequestMatcher {
    private static final List<String> ALWAYS =
            List.of("/actuator/health/**", "/assets/**", "/favicon.ico", SecurityConfiguration.LOGIN);

    private final Supplier<List<RequestMatcher>> matchers;

    OpenRoutes(@Qualifier("requestMappingHandlerMapping") ObjectProvider<RequestMappingHandlerMapping> mapping) {
        this.matchers = Suppliers.memoize(() -> Stream.concat(ALWAYS.stream(), publicPatterns(mapping.getObject()))
                .<RequestMatcher>map(PathPatternRequestMatcher::pathPattern)
                .toList());
    }

    @Override
    public boolean matches(HttpServletRequest request) {
        return matchers.get().stream().anyMatch(matcher -> matcher.matches(request));
    }

    /** Another method on such a path gets as far as {@link RouteGuard}, which refuses it. */
    private static Stream<String> publicPatterns(RequestMappingHandlerMapping mapping) {
        return mapping.getHandlerMethods().entrySet().stream()
                .filter(route -> {
                    Requires requires = route.getValue().getMethodAnnotation(Requires.class);
                    return requires != null && requires.scope() == Requires.Scope.PUBLIC;
                })
                .flatMap(route -> route.getKey().getPatternValues().stream());
    }
}
