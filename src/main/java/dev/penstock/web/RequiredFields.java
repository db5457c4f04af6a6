package dev.penstock.web;

import com.google.common.base.CaseFormat;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;

/** Holds a request's records to their declared nullness: a component that is not {@code @Nullable} is required. */
@ControllerAdvice
final class RequiredFields extends RequestBodyAdviceAdapter {
    @Override
    public boolean supports(MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> converter) {
        return parameter.nestedIfOptional().getNestedParameterType().isRecord();
    }

    @Override
    public Object afterBodyRead(
            @Nullable Object body,
            HttpInputMessage input,
            MethodParameter parameter,
            Type type,
            Class<? extends HttpMessageConverter<?>> converter) {
        if (body == null) {
            throw new PenstockException(ErrorCode.INVALID_REQUEST, "The body must be one object.");
        }
        checkComponents(body, "");
        return body;
    }

    static String jsonName(String javaName) {
        return CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, javaName);
    }

    static boolean isNullable(RecordComponent component) {
        return component.getAnnotatedType().isAnnotationPresent(Nullable.class)
                || component.getType() == Optional.class;
    }

    private static void checkComponents(Object body, String prefix) {
        if (!body.getClass().isRecord()) {
            return;
        }
        for (RecordComponent component : body.getClass().getRecordComponents()) {
            ReflectionUtils.makeAccessible(component.getAccessor());
            check(
                    ReflectionUtils.invokeMethod(component.getAccessor(), body),
                    component.getAnnotatedType(),
                    prefix + jsonName(component.getName()));
        }
    }

    private static void check(@Nullable Object value, AnnotatedType type, String path) {
        if (value == null) {
            if (!type.isAnnotationPresent(Nullable.class)) {
                throw new PenstockException(ErrorCode.INVALID_REQUEST, "The field " + path + " needs a value.");
            }
        } else if (type instanceof AnnotatedParameterizedType generic) {
            AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
            AnnotatedType element = arguments[arguments.length - 1];
            if (value instanceof Map<?, ?> map) {
                map.forEach((key, item) -> check(item, element, path + "." + key));
            } else if (value instanceof Collection<?> items) {
                items.forEach(item -> check(item, element, path + "[]"));
            }
        } else {
            checkComponents(value, path + ".");
        }
    }
}
