import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { eventually } from "../../support/eventually";
import { repository, useDrafting } from "./drafting";

const NOBODY = 65534;
const reaching = (port: number) =>
  `node -e 'net.connect(${port}, "localhost").on("error", (e) => console.log(e.code)).end("in").pipe(process.stdout)'`;

async function echoServer() {
  const server = createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket));
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  return { server, port: (server.address() as AddressInfo).port };
}

describe("a draft's ports", () => {
  const { open } = useDrafting();
  function allowing(...allow: string[]) {
    const project = repository();
    project.userSettings = { ...project.userSettings, allow };
    return project;
  }

  it("lead to the host's only where a rule names them, and while something listens there", async () => {
    const [named, other] = [await echoServer(), await echoServer()];
    const { work, outputs } = open(allowing(`send(localhost:${named.port})`));
    const throughOutlet = `node -e 'net.connect("/run/assent/socket").on("error", () => {}).end("port ${other.port}\\nin").pipe(process.stdout)'`;
    await work([reaching(named.port), reaching(other.port), throughOutlet]);
    assert.deepEqual(
      outputs.map((text) => text.split("\n")[0]),
      ["in", "ECONNREFUSED", "[No output.]"],
    );
    named.server.close();
    await work([`node -e 'net.createServer().listen(${named.port}, () => process.exit())'`]);
    assert.match(outputs[0]!, /Exit code 0/);
  });

  it("let a test use the person's PostgreSQL", async () => {
    const bin = execFileSync("sh", ["-c", "ls -d /usr/lib/postgresql/*/bin | tail -1"], { encoding: "utf8" }).trim();
    const data = mkdtempSync(path.join(tmpdir(), "assent-postgres-"));
    // It refuses to run as root.
    const user = { cwd: "/", ...(process.getuid!() === 0 && { uid: NOBODY, gid: NOBODY }) };
    if (user.uid) chownSync(data, NOBODY, NOBODY);
    await promisify(execFile)(`${bin}/initdb`, ["-D", data, "-U", "me", "-A", "trust", "--no-sync"], user);
    const { server, port } = await echoServer();
    server.close();
    const postgres = spawn(`${bin}/postgres`, ["-D", data, "-p", `${port}`, "-k", data], { ...user, stdio: "ignore" });
    try {
      await eventually(() => execFileSync(`${bin}/pg_isready`, ["-h", "localhost", "-p", `${port}`]));
      const project = allowing(`send(localhost:${port})`);
      project.write({ "test.sh": `${bin}/psql -h localhost -p ${port} -U me -At postgres -c 'select 6 * 7'` });
      const { work, outputs } = open(project);
      await work([`node -e 'child_process.execSync("sh test.sh", { stdio: "inherit" })'`]);
      assert.equal(outputs[0], "42\n[Exit code 0]");
    } finally {
      await Promise.all([once(postgres, "exit"), postgres.kill("SIGQUIT")]);
      rmSync(data, { recursive: true });
    }
  });

  for (const address of ["127.0.0.1", "::1"]) {
    it(`can be opened by the person, for a server on ${address}, until the run stops`, async () => {
      const { work, conversation } = open(repository());
      const command = `node -e 'http.createServer((_, r) => r.end("drafted")).listen(5173, "${address}")'`;
      await work([{ tool: "execute_command", input: { command, background: true } }]);
      await eventually(() => assert.deepEqual(conversation().servers, [5173]));
      const url = await conversation().addressOf(5173);
      assert.equal(await (await fetch(url)).text(), "drafted");
      conversation().stop();
      await eventually(() => assert.rejects(fetch(url)));
    });
  }
});
