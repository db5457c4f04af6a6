/**
 * Starlark's values, and what a host needs to add its own. The interpreter is in {@code eval}.
 *
 * <p>A value is never null. It is a {@code String}, {@code Boolean}, {@code Long}, {@code BigInteger} (only beyond the
 * range of a long), {@code Double}, {@code BigDecimal}, or a {@link dev.penstock.starlark.Value}: {@code None}, {@code
 * StarlarkList}, {@code Tuple}, {@code Dict}, {@code StarlarkSet}, {@code Bytes}, a range, a function, or one of
 * the host's. An {@code Integer} is not a value.
 */
package dev.penstock.starlark;
