package dev.penstock.project;

import java.time.Instant;

/** Who deployed a version, and when. Versions with the same files have the same digest. */
public record VersionInfo(String project, int version, String digest, String createdBy, Instant createdAt) {}
