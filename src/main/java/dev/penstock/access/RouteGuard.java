package dev.penstock.access;

import static java.util.Objects.requireNonNull;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.web.ProblemResolver;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.core.MethodParameter;
import org.springframework.core.Ordered;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Enforces {@link Requires} before a handler runs or its body is read, and hands it the {@link Caller}. */
@Component
final class RouteGuard implements WebMvcConfigurer, HandlerInterceptor, HandlerMethodArgumentResolver {
    static {
        SpringDocUtils.getConfig().addRequestWrapperToIgnore(Caller.class);
    }

    /** The handlers that are not Penstock's own and need only a session or a token: the OpenAPI document. */
    private static final String DOCUMENTATION = "org.springdoc.";

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this).order(Ordered.HIGHEST_PRECEDENCE);
    }

    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(this);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getDispatcherType() != DispatcherType.REQUEST
                || !(handler instanceof HandlerMethod method)
                || method.getBeanType() == ProblemResolver.class
                || method.getBeanType().getName().startsWith(DOCUMENTATION)) {
            return true;
        }
        Requires requires = method.getMethodAnnotation(Requires.class);
        if (requires == null) {
            throw new PenstockException(ErrorCode.FORBIDDEN, "This route does not say who may call it, so nobody may.");
        }
        switch (requires.scope()) {
            case PROJECT -> caller(request).require(project(request), requires.value());
            case SERVER -> caller(request).require(Permit.ALL_PROJECTS, requires.value());
            case ANY_PROJECT -> caller(request).requireAnywhere(requires.value());
            case SIGNED_IN -> caller(request);
            case PUBLIC -> {}
        }
        return true;
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return parameter.getParameterType() == Caller.class;
    }

    @Override
    public Object resolveArgument(
            MethodParameter parameter,
            @Nullable ModelAndViewContainer container,
            NativeWebRequest request,
            @Nullable WebDataBinderFactory binders) {
        return caller(requireNonNull(request.getNativeRequest(HttpServletRequest.class)));
    }

    private static Caller caller(HttpServletRequest request) {
        return CallerFilter.callerOf(request)
                .orElseThrow(
                        () -> new PenstockException(ErrorCode.UNAUTHENTICATED, "This needs a session or a token."));
    }

    private static String project(HttpServletRequest request) {
        return request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE) instanceof Map<?, ?> variables
                        && variables.get("project") instanceof String project
                ? project
                : Permit.ALL_PROJECTS;
    }
}
