package dev.penstock.access;

import dev.penstock.web.Paging;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.ModelMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** Sign-in, one's own account and tokens, and the admin's pages of users and the audit log. */
@Controller
class AccessPages {
    private final Users users;
    private final Tokens tokens;
    private final AuditLog audit;
    private final SingleSignOn singleSignOn;

    AccessPages(Users users, Tokens tokens, AuditLog audit, SingleSignOn singleSignOn) {
        this.users = users;
        this.tokens = tokens;
        this.audit = audit;
        this.singleSignOn = singleSignOn;
    }

    @GetMapping(SecurityConfiguration.LOGIN)
    @Requires(scope = Requires.Scope.PUBLIC)
    String signIn(@RequestParam Map<String, String> flags, ModelMap view) {
        view.addAttribute("flags", flags.keySet())
                .addAttribute("singleSignOn", singleSignOn.isOn() ? SingleSignOn.START : null);
        return "access/login";
    }

    @GetMapping("/account")
    @Requires(scope = Requires.Scope.SIGNED_IN)
    String account(Caller caller, ModelMap view) {
        view.addAttribute("permits", caller.permits())
                .addAttribute(
                        "hasPassword",
                        caller.user()
                                .map(users::get)
                                .filter(Users.User::hasPassword)
                                .isPresent());
        return "access/account";
    }

    @GetMapping("/tokens")
    @Requires(scope = Requires.Scope.SIGNED_IN)
    String tokens(Caller caller, Paging paging, ModelMap view) {
        view.addAttribute("tokens", tokens.list(caller, paging));
        return "access/tokens";
    }

    @GetMapping("/users")
    @Requires(Role.ADMIN)
    String users(@RequestParam(defaultValue = "") String search, Paging paging, ModelMap view) {
        view.addAttribute(
                "users",
                paging.slice(users.list().stream()
                        .filter(user -> user.name().contains(search.strip().toLowerCase(Locale.ROOT)))
                        .toList()));
        return "access/users";
    }

    /** With no name, the form for a new user. */
    @GetMapping("/users/edit")
    @Requires(Role.ADMIN)
    String user(@RequestParam Optional<String> name, ModelMap view) {
        view.addAttribute("user", name.map(users::get).orElse(null));
        return "access/user";
    }

    @GetMapping("/audit")
    @Requires(value = Role.ADMIN, scope = Requires.Scope.ANY_PROJECT)
    String audit(
            Caller caller,
            @RequestParam(required = false) @Nullable String project,
            @RequestParam(required = false) @Nullable String actor,
            @RequestParam(required = false) @Nullable String action,
            Paging paging,
            ModelMap view) {
        view.addAttribute("entries", audit.list(caller, project, actor, action, paging));
        return "access/audit";
    }
}
