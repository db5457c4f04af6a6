package dev.penstock.access;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Who may call a handler. Every handler carries it; one that does not is refused to everybody. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface Requires {
    Role value() default Role.VIEWER;

    Scope scope() default Scope.PROJECT;

    enum Scope {
        /** The role in the project of the {@code {project}} path variable. With no such variable, as {@link #SERVER}. */
        PROJECT,
        /** The role on all projects, present and future. */
        SERVER,
        /** The role in at least one project. The handler finds out which one is meant, and asks the {@link Caller}. */
        ANY_PROJECT,
        /** A session or a token, even one with no role anywhere. */
        SIGNED_IN,
        /** Nothing. The handler cannot take a {@link Caller}. */
        PUBLIC
    }
}
