/**
 * Tells people by webhook or e-mail when a run fails, a table goes stale, and either recovers. An alert is stored with the
 * change that it reports and sent afterwards, so a slow or broken receiver never touches a run.
 */
package dev.penstock.alert;
