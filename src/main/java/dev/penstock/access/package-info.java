/** Who is calling and what they may do: users, tokens, roles, table grants, sign-in and the audit log. */
package dev.penstock.access;
