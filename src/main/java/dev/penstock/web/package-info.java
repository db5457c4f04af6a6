/** What all controllers share: problems, JSON, paged lists, body limits, and the server's home and environment. */
package dev.penstock.web;
