package dev.penstock.access;

import dev.penstock.web.Page;
import dev.penstock.web.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tokens")
@Tag(name = "Access")
class TokenController {
    private final Tokens tokens;

    TokenController(Tokens tokens) {
        this.tokens = tokens;
    }

    @Operation(summary = "Make an API token, which is shown only in this reply")
    @PostMapping
    @Requires(scope = Requires.Scope.SIGNED_IN)
    Tokens.NewToken create(Caller caller, @RequestBody Tokens.TokenRequest request) {
        return tokens.create(caller, request);
    }

    @Operation(summary = "List your tokens, or all tokens if you are an admin")
    @GetMapping
    @Requires(scope = Requires.Scope.SIGNED_IN)
    Page<Tokens.Token> list(Caller caller, Paging paging) {
        return tokens.list(caller, paging);
    }

    @Operation(summary = "Revoke a token")
    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Requires(scope = Requires.Scope.SIGNED_IN)
    void revoke(Caller caller, @PathVariable long id) {
        tokens.revoke(caller, id);
    }
}
