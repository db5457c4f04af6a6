package dev.penstock.web;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.coyote.CloseNowException;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Breaks the connection when a reply fails after it has begun, so that half a download cannot pass for a whole one. Left to
 * the container, the failure's text would be logged too, and a query's may quote a row.
 */
@Component
final class BrokenReplies extends OncePerRequestFilter {
    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        try {
            chain.doFilter(request, response);
        } catch (ServletException e) {
            if (!response.isCommitted()) {
                throw e;
            }
            String code = Problems.of(e).code();
            logger.info("The reply to " + request.getRequestURI() + " was broken off: " + code);
            throw new CloseNowException(code);
        }
    }
}
