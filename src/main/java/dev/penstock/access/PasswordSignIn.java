package dev.penstock.access;

import java.util.List;
import java.util.Optional;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.springframework.stereotype.Component;

/** Checks the sign-in form's name and password. */
@Component
final class PasswordSignIn implements AuthenticationProvider {
    private final AccountRepository accounts;
    private final SignInThrottle throttle;
    private final AuditLog audit;

    PasswordSignIn(AccountRepository accounts, SignInThrottle throttle, AuditLog audit) {
        this.accounts = accounts;
        this.throttle = throttle;
        this.audit = audit;
    }

    @Override
    public Authentication authenticate(Authentication attempt) {
        String name = Users.normalize(attempt.getName()).orElse("");
        String address =
                attempt.getDetails() instanceof WebAuthenticationDetails details ? details.getRemoteAddress() : "";
        if (!throttle.admits(name, address)) {
            throw new LockedException("Too many failed sign-ins");
        }
        Optional<Account> account = accounts.findById(name);
        Optional<String> hash = account.filter(found -> !found.isDisabled()).flatMap(Account::passwordHash);
        if (!Passwords.matches(String.valueOf(attempt.getCredentials()), hash)) {
            // A name that is no user's may be a password typed into the wrong field.
            audit.record(
                    account.map(Account::name).orElse("(unknown user)"),
                    "session.refused",
                    null,
                    "password, from " + address);
            throw new BadCredentialsException("Wrong name or password");
        }
        throttle.succeeded(name, address);
        audit.record(name, "session.start", null, "password, from " + address);
        return UsernamePasswordAuthenticationToken.authenticated(name, null, List.of());
    }

    @Override
    public boolean supports(Class<?> kind) {
        return UsernamePasswordAuthenticationToken.class.isAssignableFrom(kind);
    }
}
