/** What all pages share, and the pages that span features: home, a project's models, and the editor's drafts. */
package dev.penstock.dashboard;
