import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium = execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser || command -v google-chrome"]);

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/server.ts",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    launchOptions: { executablePath: chromium.toString().trim() },
    locale: "en-US",
    timezoneId: "Asia/Tokyo",
    screenshot: "only-on-failure",
  },
});
