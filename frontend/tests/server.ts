import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Starts the packaged demo on a free port and a new home. To use a demo that is already running, set PENSTOCK_TEST_URL
 * with its PENSTOCK_ADMIN_PASSWORD and PENSTOCK_ADMIN_TOKEN.
 */
export default async function start(): Promise<() => Promise<void>> {
  if (process.env.PENSTOCK_TEST_URL) return () => Promise.resolve();
  const folder = mkdtempSync(join(tmpdir(), "penstock-browser-"));
  // Under root, the embedded Postgres runs as another user, who must get through this folder.
  chmodSync(folder, 0o755);
  const secrets = { PENSTOCK_ADMIN_PASSWORD: randomUUID(), PENSTOCK_ADMIN_TOKEN: randomUUID() };
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PENSTOCK_"));
  const server = spawn("java", ["-XX:TieredStopAtLevel=1", "-jar", "../target/penstock.jar", "demo"], {
    env: {
      ...Object.fromEntries(inherited),
      ...secrets,
      PENSTOCK_HOME: join(folder, "home"),
      PENSTOCK_PORT: "0",
      PENSTOCK_FLIGHT_PORT: "0",
    },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const stop = async () => {
    server.kill();
    await ended;
    rmSync(folder, { recursive: true });
  };
  let output = "";
  const address = await new Promise<string | undefined>((settle) => {
    server.stdout.on("data", (chunk: Buffer) => {
      output += chunk.toString();
      const ready = /The demo is ready at (http:\/\/[^/]+)\//.exec(output);
      if (ready) settle(ready[1]);
    });
    void ended.then(() => settle(undefined));
    setTimeout(() => settle(undefined), 180_000).unref();
  });
  if (!address) {
    await stop();
    throw new Error(`The demo did not start.\n${output}`);
  }
  Object.assign(process.env, secrets, { PENSTOCK_TEST_URL: address });
  return stop;
}
