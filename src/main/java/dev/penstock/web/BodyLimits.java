package dev.penstock.web;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;

/** Refuses a body over its handler's limit: at once if it states its length, and otherwise when reading passes it. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
final class BodyLimits extends OncePerRequestFilter implements HandlerInterceptor {
    private static final int USUAL_MEBIBYTES = 1;
    private static final String LIMIT = BodyLimits.class.getName() + ".mebibytes";

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        chain.doFilter(new LimitedRequest(request), response);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getDispatcherType() == DispatcherType.REQUEST) {
            BodyLimit limit =
                    handler instanceof HandlerMethod method ? method.getMethodAnnotation(BodyLimit.class) : null;
            if (limit != null) {
                request.setAttribute(LIMIT, limit.mebibytes());
            }
            check(request, request.getContentLengthLong());
        }
        return true;
    }

    private static void check(ServletRequest request, long bytes) {
        int mebibytes = request.getAttribute(LIMIT) instanceof Integer limit ? limit : USUAL_MEBIBYTES;
        if (bytes > (long) mebibytes << 20) {
            throw new PenstockException(
                    ErrorCode.TOO_LARGE, "The body of this call may have at most " + mebibytes + " MiB.");
        }
    }

    private static final class LimitedRequest extends HttpServletRequestWrapper {
        private long bytesRead;

        LimitedRequest(HttpServletRequest request) {
            super(request);
        }

        @Override
        public BufferedReader getReader() throws IOException {
            return new BufferedReader(new InputStreamReader(getInputStream(), getCharacterEncoding()));
        }

        @Override
        public ServletInputStream getInputStream() throws IOException {
            ServletInputStream body = super.getInputStream();
            return new ServletInputStream() {
                @Override
                public int read() throws IOException {
                    int next = body.read();
                    count(next < 0 ? 0 : 1);
                    return next;
                }

                @Override
                public int read(byte[] buffer, int offset, int length) throws IOException {
                    int read = body.read(buffer, offset, length);
                    count(Math.max(read, 0));
                    return read;
                }

                @Override
                public boolean isFinished() {
                    return body.isFinished();
                }

                @Override
                public boolean isReady() {
                    return body.isReady();
                }

                @Override
                public void setReadListener(ReadListener listener) {
                    body.setReadListener(listener);
                }
            };
        }

        private void count(int bytes) {
            bytesRead += bytes;
            check(this, bytesRead);
        }
    }
}
