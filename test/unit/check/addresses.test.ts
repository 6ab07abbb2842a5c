import assert from "node:assert/strict";
import { Project } from "../project";

// Only verdicts: nothing here connects to anything.
describe("private addresses", () => {
  const project = new Project();
  const decision = (host: string, options: object) =>
    project.check("web_fetch", { url: `http://${host}/` }, options).decision;
  const wide = { allow: ["fetch(*)", "fetch(*.localhost)", "fetch(*.internal)", "fetch(*.0.1)", "web_fetch", "*"] };
  const PRIVATE = `localhost LOCALHOST.:3000 app.localhost db.internal nas.local 127.0.0.1 127.1 0x7f000001 0 10.1.2.3
    172.31.0.1 192.168.0.1:8080 169.254.1.1 100.64.0.1 [::1] [::] [::ffff:10.0.0.1] [fd00::1]:81 [fe80::1]
    [64:ff9b::10.0.0.1] [2002:a00:1::]`.split(/\s+/);

  it("are covered by no wide rule, but by one that names them", () => {
    for (const host of PRIVATE) {
      assert.equal(decision(host, wide), "ask", host);
      assert.equal(decision(host, { allow: [`fetch(${host})`] }), "allow", host);
      assert.equal(decision(host, { allow: [`fetch(${host})`], deny: ["fetch(*)"] }), "deny", host);
    }
  });

  it("leave public ones to wide rules", () => {
    const hosts = "example.com localhost.example.com 172.32.0.1 203.0.113.9 [2001:db8::1] [64:ff9b::203.0.113.9]";
    for (const host of hosts.split(" ")) assert.equal(decision(host, { allow: ["fetch(*)"] }), "allow", host);
  });

  it("need their own grant in a command too", () => {
    const verdict = project.command("curl http://localhost:3000/", { allow: ["fetch(*)"] });
    assert.deepEqual([verdict.decision, verdict.always], ["ask", ["fetch(localhost:3000)"]]);
  });
});
