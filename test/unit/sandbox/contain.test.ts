import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { createServer, type AddressInfo, type Server } from "node:net";
import path from "node:path";
import { promisify } from "node:util";
import { eventually } from "../../support/eventually";
import { Folder } from "../../support/folder";
import { DEPENDENCIES } from "../drafts/drafting";
import { alsoAsOrdinaryUser, useContained, useVariables, type Contained } from "./contained";

/** The processes of this machine with a word on their command line. */
function processesWith(word: string) {
  const commandOf = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && commandOf(pid).includes(word));
}

describe("a contained command", () => {
  const open = useContained();
  const setVariables = useVariables();
  alsoAsOrdinaryUser(__filename);

  const servers: Server[] = [];
  afterEach(() => servers.splice(0).forEach((server) => server.close()));
  async function listen(where: object) {
    const server = createServer((socket) => socket.on("error", () => {}).end());
    servers.push(server);
    await once(server.listen(where), "listening");
    return server;
  }
  const connecting = (where: object) =>
    `node -e 'net.connect(${JSON.stringify(where)}).on("connect", () => console.log("reached")).on("error", (e) => console.log(e.code))'`;

  it("gives its output, its exit code and its changes, and leaves the workspace as it was", async () => {
    const box = open({ "a.txt": "a\n", "sub/b.txt": "b\n" });
    const { text, changed } = await box.run(
      "echo out > /dev/stdout; echo err > /dev/stderr; rm b.txt; echo x > ../a.txt",
      { cwd: "sub" },
    );
    assert.equal(text, "out\nerr\n[Exit code 0]");
    assert.deepEqual(changed, ["a.txt", "sub/b.txt"]);
    assert.deepEqual([box.read("a.txt"), box.read("sub/b.txt")], ["a\n", "b\n"]);
  });

  it("takes code on its input", async () => {
    const code = 'fs.writeFileSync("made.txt", "x"); console.log(6 * 7)';
    const result = await open().contain("execute_code", {
      language: "javascript",
      code: `const fs = require("fs"); ${code}`,
    });
    assert.deepEqual(result, { text: "42\n[Exit code 0]", changed: ["made.txt"] });
  });

  it("writes nothing outside the overlay", async () => {
    const box = open();
    const [download, toolchain] = [".cargo/registry/index", ".rustup/version"];
    box.home.write({ [download]: "old", [toolchain]: "old" });
    const targets = [box.outside.path("beside"), ...["note", download, toolchain].map((name) => box.home.path(name))];
    assert.equal(await box.output(targets.map((file) => `echo new > ${file}`).join(" && ") + " && echo ok"), "ok");
    assert.deepEqual([box.outside.has("beside"), box.home.has("note")], [false, false]);
    assert.deepEqual([box.home.read(download), box.home.read(toolchain)], ["old", "old"]);
    assert.equal(await box.output(`cat ~/${download} ~/${toolchain}`), "new\nnew");
    await box.workspace.draft!.stop();
    assert.equal(await box.output(`cat ~/${download} ~/${toolchain}`), "new\nold");
    assert.equal(
      await box.output("for at in / /usr /usr/bin /etc /etc/passwd /dev; do test -w $at && echo $at; done; echo end"),
      "end",
    );
  });

  it("has its own loopback, and no other network", async () => {
    const box = open();
    const { port } = (await listen({ port: 0, host: "127.0.0.1" })).address() as AddressInfo;
    const command = connecting({ port, host: "127.0.0.1" });
    assert.match(await box.runOutside(command), /^reached/);
    assert.equal(await box.output(command), "ECONNREFUSED");
    assert.equal(await box.output("node -p 'Object.keys(os.networkInterfaces()).join()'"), "lo");
    const own =
      'const s = net.createServer((c) => (c.end("own"), s.close())).listen(0, "localhost", () => net.connect(s.address().port, "localhost").pipe(process.stdout))';
    assert.equal(await box.output(`node -e '${own}'`), "own");
  });

  it("reaches no socket of the host, wherever it lies", async () => {
    const box = open();
    box.git("init");
    box.write({ ".gitignore": "node_modules/\n", ...DEPENDENCIES });
    const files = [
      box.outside.path("s"),
      box.path("s"),
      box.path(".git/s"),
      box.path("node_modules/s"),
      box.home.path(".nvm/s"),
      box.outside.path("bin/s"),
    ];
    setVariables({ PATH: `${process.env.PATH}:${box.outside.path("bin")}` });
    for (const file of files) mkdirSync(path.dirname(file), { recursive: true });
    const sockets = [...files, `\0${box.root}`];
    for (const socket of sockets) await listen({ path: socket });
    const command = sockets.map((socket) => connecting({ path: socket })).join("; ");
    assert.equal((await box.runOutside(command)).match(/reached/g)?.length, sockets.length);
    assert.deepEqual((await box.output(command)).split("\n"), [
      ...Array(3).fill("ENOENT"),
      ...Array(4).fill("ECONNREFUSED"),
    ]);
  });

  /** Runs a script on `box` in an outer sandbox with these mounts, which stands for a container. */
  async function inContainer(box: Contained, mounts: string[], script: string, argument = "") {
    const places = `{}, ${JSON.stringify({ root: box.root, home: box.home.root })}`;
    const code = `const box = new (require(${JSON.stringify(require.resolve("./contained"))}).Contained)(${places});
      ${script}.catch(String).then(console.log).finally(() => box.dispose())`;
    const node = [process.execPath, "--import", "tsx", "-e", code, argument];
    return (await promisify(execFile)("bwrap", ["--dev-bind", "/", "/", ...mounts, ...node])).stdout;
  }
  const OUTPUT = "box.output(process.argv[1])";

  it("reaches no socket beside a mount point in a toolchain", async () => {
    const box = open();
    box.home.write({ ".nvm/volume/a": "" });
    await listen({ path: box.home.path(".nvm/s") });
    const command = connecting({ path: box.home.path(".nvm/s") });
    const output = await inContainer(box, ["--tmpfs", box.home.path(".nvm/volume")], OUTPUT, command);
    assert.match(output, /^(ECONNREFUSED|EACCES|EROFS)/);
  });

  it("works where the workspace holds a mount point", async () => {
    const box = open({ ".gitignore": "node_modules/\n", "volume/covered": "", ...DEPENDENCIES });
    box.outside.write({ "mounted/a": "mounted\n" });
    const mount = ["--bind", box.outside.path("mounted"), box.path("volume")];
    const command = "cat volume/* node_modules/p1/f1.js; echo new > volume/a";
    assert.equal(await inContainer(box, mount, OUTPUT, command), "mounted\nmodule.exports = 1;\n");
    assert.equal(box.outside.read("mounted/a"), "mounted\n");
  });

  for (const mounted of ["", "/full"]) {
    it(`cannot change a device node that comes from a mount at /dev${mounted}`, async function () {
      // Only root owns the nodes, and only root can make some to stand in for them.
      if (process.getuid!() !== 0) return assert.equal(await open().output("test -O /dev/null || echo other"), "other");
      const box = open();
      const devices = new Folder(box.outside.path("dev")).root;
      mkdirSync(`${devices}/shm`);
      for (const [name, numbers] of Object.entries({
        null: "1 3",
        zero: "1 5",
        full: "1 7",
        random: "1 8",
        urandom: "1 9",
        tty: "5 0",
      }))
        execFileSync("mknod", ["-m", "606", `${devices}/${name}`, "c", ...numbers.split(" ")]);
      symlinkSync("/proc/self/fd", `${devices}/fd`);
      const command = "test $(stat -c %a /dev/full) = 606 && chmod 600 /dev/full; echo > /dev/null && echo usable";
      const output = await inContainer(box, ["--dev-bind", devices + mounted, `/dev${mounted}`], OUTPUT, command);
      assert.equal(statSync(`${devices}/full`).mode & 0o777, 0o606);
      assert.match(output, /Read-only file system\nusable/);
    });
  }

  it("has a read-only /proc where it owns the entries", async () => {
    const output = await open().output("test -O /proc/version && test -w /proc/self/comm || echo safe");
    assert.equal(output, "safe");
  });

  it("cannot use the kernel's keyring or io_uring", async () => {
    const calls = [...(process.arch === "x64" ? [248, 249, 250] : [217, 218, 219]), 425];
    // With these arguments a call that got through would fail in another way, and do nothing.
    const code = `import ctypes, errno
libc = ctypes.CDLL(None, use_errno=True)
for call in ${JSON.stringify(calls)}: libc.syscall(call, 0, 0, 0, 0, 0); print(errno.errorcode[ctypes.get_errno()])`;
    assert.deepEqual((await open().output(`python3 -c '${code}'`)).split("\n"), Array(4).fill("ENOSYS"));
  });

  it("cannot make a socket to the host of a virtual machine", async () => {
    const code =
      "import socket, errno\ntry: socket.socket(socket.AF_VSOCK)\nexcept OSError as e: print(errno.errorcode[e.errno])";
    assert.equal(await open().output(`python3 -c '${code}'`), "ENOSYS");
  });

  it("inherits no descriptor but its input and output", async () => {
    const box = open();
    // Node marks its own descriptors to be closed, so a shell in front of the real one opens this.
    box.outside.write({
      "bin/bash": `#!/bin/sh\n[ -e ${box.home.path("diary")} ] && exec 9<${box.home.path("diary")}\nexec /bin/bash "$@"`,
    });
    box.home.write({ diary: "" });
    chmodSync(box.outside.path("bin/bash"), 0o755);
    setVariables({ PATH: `${box.outside.path("bin")}:${process.env.PATH}` });
    assert.equal(await box.output("ls /proc/self/fd | xargs"), "0 1 2 3");
    const held = await box.output("readlink /proc/[12]/fd/*");
    assert.match(held, /^((socket|pipe|anon_inode):.*|\/dev\/null)(\n((socket|pipe|anon_inode):.*|\/dev\/null))+$/);
  });

  it("sees no process but the sandbox's own", async () => {
    const output = await open().output(
      `cat /proc/[0-9]*/comm | sort -u; kill -0 ${process.pid} 2>/dev/null || echo none`,
    );
    assert.deepEqual(
      output.split("\n").filter((name) => !["bash", "cat", "sort"].includes(name)),
      ["assent-sandbox", "bwrap", "none"],
    );
  });

  it("has no capabilities, and cannot gain any", async () => {
    const box = open({ ".env": "hush" });
    assert.equal(
      await box.output("grep -E '^(CapEff|CapPrm|NoNewPrivs)' /proc/self/status | cut -f2 | xargs"),
      "0000000000000000 0000000000000000 1",
    );
    const output = await box.output("umount .env; unshare -Urm echo nested; cat .env");
    assert.match(output, /umount: .*\nunshare: .*\ncat: .env: Permission denied/);
  });

  it("inherits no secret variable, whatever its name", async () => {
    const secrets = {
      GH_TOKEN: "hush-1",
      ODD: "hush-2",
      CARGO_REGISTRY_TOKEN: "hush-3",
      UV_INDEX: "https://hush@example.com",
      odd: "hush",
    };
    setVariables({ ...secrets, RUST_LOG: "debug", SSH_AUTH_SOCK: "/hush" });
    const output = await open().output("env; tr '\\0' '\\n' < /proc/1/environ");
    assert.doesNotMatch(output, /\[secret:|hush/);
    assert.match(output, /^RUST_LOG=debug$/m);
  });

  it("may leave a daemon, which ends with the sandbox", async () => {
    const box = open();
    const command = `mkfifo /tmp/up; setsid bash -c 'exec >/dev/null 2>&1; echo > /tmp/up; sleep 600; :' ${box.root}-job & cat /tmp/up`;
    assert.match((await box.run(command)).text, /Exit code 0/);
    assert.equal(processesWith(`${box.root}-job`).length, 1);
    await box.workspace.draft!.stop();
    assert.deepEqual(processesWith(`${box.root}-job`), []);
  });

  it("is ended at its timeout, with all that it started", async () => {
    const box = open();
    const command = `setsid bash -c 'trap "" TERM; sleep 600; :' ${box.root}-job & wait`;
    assert.match((await box.run(command, { timeout: 0.5 })).text, /Timed out/);
    await eventually(() => assert.deepEqual(processesWith(`${box.root}-job`), []));
  });

  it("is ended when the run is stopped", async () => {
    const box = open();
    box.onOutput = () => box.stop.abort();
    assert.match((await box.run("echo up; sleep 600")).text, /up\n\[The command was stopped/);
  });

  it("has its output cut", async () => {
    const { text } = await open().run("seq 500000");
    assert.match(text, /^1\n[^]*characters of output cut[^]*500000\n\[Exit code 0\]$/);
    assert.ok(text.length < 31_000);
  });

  for (const [where, command] of Object.entries({
    "in the workspace": "head -c 3M /dev/zero > big; sleep 600",
    "in /tmp": "head -c 3M /dev/zero > /tmp/big; sleep 600",
    "in empty files": "touch {1..600}; sleep 600",
    "in a cache": "head -c 3M /dev/zero > ~/.cache/pip/big; sleep 600",
  })) {
    it(`is ended when it writes too much ${where}`, async () => {
      const box = open({}, { maxWrittenBytes: 2 * 2 ** 20 });
      box.home.write({ ".cache/pip/index": "" });
      await assert.rejects(box.run(command, { timeout: 20 }), /more than the sandbox's 2 MiB/);
    });
  }

  it("has a limit on the folders that are held in memory", async () => {
    assert.equal(
      await open().output("df --output=size -h /var/tmp /run /dev/shm ~ | tail -n +2 | sort -u | xargs"),
      "1.0G",
    );
  });

  it("is told why it may have failed", async () => {
    const box = open({ ".env": "hush" });
    box.git("init");
    const { port } = (await listen({ port: 0, host: "127.0.0.1" })).address() as AddressInfo;
    assert.match(
      (await box.run(`echo > /dev/tcp/127.0.0.1/${port}`)).text,
      /only through its HTTP proxy.*uncontained: true/,
    );
    assert.match((await box.run("touch /usr/x")).text, /Only the workspace and \/tmp.*uncontained: true/);
    assert.match((await box.run("cat .env")).text, /Secret and restricted files.*uncontained: true/);
    assert.match((await box.run("exit 3")).text, /Exit code 3\]\n\[It ran in the sandbox.*uncontained: true/);
  });

  it("is told so too where a pipe hides the exit code", async () => {
    const box = open({ ".env": "hush" });
    assert.match((await box.run("cat .env 2>&1 | tail")).text, /Exit code 0\]\n\[It ran in the sandbox. Secret/);
    assert.doesNotMatch((await box.run("echo fine | tail")).text, /sandbox/);
  });

  it("does not run at all where the sandbox does not start", async () => {
    const box = open();
    await assert.rejects(box.run("true", { cwd: box.outside.path("elsewhere") }), /elsewhere is not a folder/);
    await box.workspace.draft!.stop();
    box.outside.write({ "bin/bwrap": "" });
    setVariables({ PATH: `${box.outside.path("bin")}:${process.env.PATH}` });
    await assert.rejects(box.run("touch ran"), /did not start, so nothing ran/);
    assert.equal(box.has("ran"), false);
  });

  it("keeps /tmp when its sandbox is started again", async () => {
    const box = open();
    await box.run("echo kept > /tmp/note");
    await box.workspace.draft!.stop();
    assert.equal(await box.output("cat /tmp/note"), "kept");
  });

  it("sweeps the preview of a process that died, and no draft that is in use", async () => {
    const first = open();
    await first.run("true");
    const dead = new Folder(path.join(first.workspace.draftFolder, "../dead.preview"));
    dead.write({ owner: "4999999", "files/0/a": "" });
    await (await first.workspace.openPreview(first.checker)).close(false);
    await eventually(() => assert.equal(existsSync(dead.root), false));
    assert.ok(first.workspace.hasDraft);
  });
});
