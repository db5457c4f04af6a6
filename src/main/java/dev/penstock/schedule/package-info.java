/** What starts runs unattended: cron schedules, another project's success, webhooks and backfills. It only enqueues. */
package dev.penstock.schedule;
