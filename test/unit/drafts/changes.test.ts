import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { alsoAsOrdinaryUser } from "../sandbox/contained";
import { withBuffers } from "../workspace/editors";
import { treeOf, useChanging } from "./changing";

describe("a draft's change set", () => {
  const workspace = useChanging();
  alsoAsOrdinaryUser(__filename);

  it("is empty where files were only touched or written with the same content", async () => {
    const { contain } = workspace("mkdir d; echo a > d/a; echo b > d/b; ln -s a d/l");
    const { names, proposal } = await contain("touch d/b; echo a > d/a; ln -sf a d/l; echo x > t; rm t");
    assert.deepEqual([names, proposal.changed], [[], []]);
  });

  it("shows deletions, also in a folder that was removed and made again", async () => {
    const { contain, project } = workspace("mkdir -p d/e k; echo 1 > d/a; echo 2 > d/e/b; echo 3 > k/c; echo 4 > f");
    const { files, proposal } = await contain("rm -r d f; mkdir -p d/e; echo 5 > k/new");
    assert.deepEqual(
      Object.entries(files).map(([name, { before, after }]) => [name, before, after]),
      [
        ["d/a", "1\n", undefined],
        ["d/e/b", "2\n", undefined],
        ["f", "4\n", undefined],
        ["k/new", undefined, "5\n"],
      ],
    );
    assert.deepEqual(proposal.changed[0], { kind: "delete", path: project.path("d/a") });
  });

  it("shows a rename as one entry, rejected at both ends", async () => {
    const { contain, project, tree } = workspace("mkdir d; echo 1 > d/a");
    const first = tree();
    const { files, names, approve } = await contain("mv d e");
    assert.deepEqual([names, files["e/a"]!.movedFrom], [["e/a"], project.path("d/a")]);
    assert.equal((await approve({ "e/a": null })).rejected, true);
    assert.deepEqual(tree(), first);
  });

  it("describes modes, links, empty folders, binary files and line endings", async () => {
    const { contain } = workspace("echo 1 > run; echo 2 > f; printf 'a\\r\\n' > dos; printf '\\0a' > bin; mkdir p");
    const script = "chmod 755 run; rm f; mkdir f e; ln -s run l; echo a > dos; printf '\\0b' > bin; chmod 700 p";
    const { files } = await contain(script);
    assert.deepEqual(
      Object.entries(files).map(([name, { after, note, editable }]) => [name, after, note, editable]),
      [
        ["bin", "Binary file, 2 bytes", "content changed", false],
        ["dos", "a\n", "line endings changed", true],
        ["e", "Folder", undefined, false],
        ["f", "Folder", "file → folder", false],
        ["l", "Symbolic link to run", undefined, false],
        ["p", "Folder", "mode 755 → 700", false],
        ["run", "1\n", "mode 644 → 755", true],
      ],
    );
  });

  it("carries no setuid or setgid bit, pipe or socket", async () => {
    const { contain, tree } = workspace("echo 1 > old");
    const listen = `${process.execPath} -e 'net.createServer().listen("socket", process.exit)'`;
    await (await contain(`echo 2 > new; mkdir d; chmod 6755 old new d; mkfifo pipe; ${listen}`)).approve();
    assert.deepEqual(tree(), { d: "40755 ", new: "100755 2\n", old: "100755 1\n" });
  });

  it("brings entries of mode 000 with access for their owner, or says that it cannot read them", async () => {
    const { contain, tree } = workspace();
    const { approve, proposal } = await contain("mkdir -p d/e; echo 1 > d/e/f; chmod 0 d/e/f d/e d");
    await approve();
    const brought = { d: "40700 ", "d/e": "40700 ", "d/e/f": "100400 1\n" };
    assert.deepEqual(
      [tree(), [...proposal.skipped.values()]],
      process.getuid!() === 0 ? [brought, []] : [{}, ["it cannot be read"]],
    );
  });

  it("is deleted whole, whatever modes it has", async () => {
    const { project } = workspace();
    await project.run("mkdir -p d/e /tmp/d; touch d/e/f /tmp/d/f; chmod 0 d/e d /tmp/d");
    await project.workspace.closeDraft(false);
    assert.deepEqual(readdirSync(path.dirname(project.workspace.draftFolder)), []);
  });

  it("replaces a read-only file as the command did, and undoes that", async () => {
    const { contain, project, journal } = workspace("echo a > f; chmod 444 f");
    await (await contain("sed -i s/a/b/ f")).approve();
    assert.equal(project.read("f"), "b\n");
    await journal.undo();
    assert.equal(project.read("f"), "a\n");
  });

  it("takes a file that is too large for the file tools", async () => {
    const { contain, project, journal } = workspace();
    await (await contain("truncate -s 33M big")).approve();
    assert.equal(statSync(project.path("big")).size, 33 * 1024 * 1024);
    await journal.undo();
    assert.equal(project.has("big"), false);
  });

  for (const [script, why] of [
    ["touch $'a\\nb'", /its name has a line break/],
    ["touch $'a\\377'", /its name is not UTF-8/],
    ["ln -s $'a\\377' l", /target of the link .* is not UTF-8/],
    ["truncate -s 257M a", /too large/],
  ] as const) {
    it(`leaves out what ${script} made, says why, and brings the rest`, async () => {
      const { contain, tree } = workspace();
      const { proposal, approve } = await contain(`${script}; touch other`);
      assert.match([...proposal.skipped.values()].join(), why);
      await approve();
      assert.deepEqual(Object.keys(tree()), ["other"]);
    });
  }

  it("applies edits by file and by hunk, and tells the model", async () => {
    const { contain, project } = workspace("printf 'a\\r\\nb\\r\\n' > one; echo a > two; echo a > three");
    const { approve } = await contain("sed -i 's/a/A/; s/b/B/' one two three");
    const { text, rejected } = await approve({ one: "A\nb\n", two: null });
    assert.deepEqual(
      [rejected, ...["one", "two", "three"].map((name) => project.read(name))],
      [false, "A\r\nb\r\n", "a\n", "A\n"],
    );
    assert.match(text, /Changed .*three\.\n.*rejected the change to .*two.*\n.*one: The user edited[^]*-B\n\+b/);
  });

  it("keeps the folder of a rejected deletion", async () => {
    const { contain, tree } = workspace("mkdir d; echo 1 > d/a; echo 2 > d/b");
    const { text } = await (await contain("rm -r d; echo 3 > d")).approve({ "d/a": null });
    assert.deepEqual(tree(), { d: "40755 ", "d/a": "100644 1\n" });
    assert.match(text, /work\/d, so it was not made/);
  });

  it("never deletes, overwrites or shows a hidden file", async () => {
    const { contain, project } = workspace("mkdir d; echo SECRET > d/.env; echo SECRET > .env; echo 1 > d/a");
    const { files, names, approve } = await contain("cat .env > copy; rm .env; echo new > .env; rm -r d");
    assert.deepEqual(names, ["copy", "d/a"]);
    assert.doesNotMatch(JSON.stringify([files, await approve()]), /SECRET/);
    assert.deepEqual([project.read(".env"), project.read("d/.env")], ["SECRET\n", "SECRET\n"]);
  });
});

describe("links in a draft", () => {
  const workspace = useChanging();
  const OUTSIDE = "echo mine > ../outside/f; mkdir d; echo mine > d/f; ln -s ../outside away; ln ../outside/f hard";

  for (const script of [
    "rm away; mkdir away; echo new > away/f",
    "rm -r d; ln -s ../outside d",
    "rm away",
    "sed -i s/mine/new/ hard",
  ]) {
    it(`steer neither apply nor undo outside: ${script}`, async () => {
      const { contain, project, journal, tree } = workspace(OUTSIDE);
      const [first, outer] = [tree(), treeOf(project.path("../outside"))];
      await (await contain(script)).approve();
      assert.notDeepEqual(tree(), first);
      assert.deepEqual(treeOf(project.path("../outside")), outer);
      await journal.undo();
      assert.deepEqual([tree(), treeOf(project.path("../outside"))], [first, outer]);
    });
  }

  it("write nothing through a link whose replacement is rejected", async () => {
    const { contain, project } = workspace(OUTSIDE);
    const { rejected } = await (await contain("rm away; mkdir away; echo new > away/g")).approve({ away: null });
    assert.deepEqual([rejected, project.has("../outside/g")], [true, false]);
  });

  it("write nothing through a link that took a folder's place during the review", async () => {
    const { contain, project, direct } = workspace(OUTSIDE);
    const { approve } = await contain("echo new > d/g");
    direct("rm -r d; ln -s ../outside d");
    await assert.rejects(approve(), /work\/d\/g changed/);
    assert.equal(project.has("../outside/g"), false);
  });
});

describe("a draft's conflicts", () => {
  const workspace = useChanging();
  const SETUP = "git init -q; mkdir d e; echo 1 > a; echo 2 > b; echo 3 > d/c; echo 4 > e/c; git add .";

  for (const [command, meanwhile, name] of [
    ["echo x > a", "echo mine > a", "a"],
    ["echo x >> a", "rm a", "a"],
    ["rm a", "echo mine >> a", "a"],
    ["echo x > n", "echo mine > n", "n"],
    ["rm -r d; touch d", "echo mine > d/new", "d"],
    ["echo x > d/c", "mv d old; mv e d", "d/c"],
  ] as const) {
    it(`write nothing after ${command}, with ${meanwhile} meanwhile`, async () => {
      const { contain, direct, tree } = workspace(SETUP);
      const { approve } = await contain(`echo x > b; ${command}`);
      direct(meanwhile);
      const expected = tree();
      await assert.rejects(approve(), new RegExp(`work/${name} changed`));
      assert.deepEqual(tree(), expected);
    });
  }

  it("do not include a change of mode, or a new file in a folder that the draft deleted", async () => {
    const { contain, direct, tree } = workspace(SETUP);
    const { approve } = await contain("echo x >> a; rm -r d");
    direct("chmod 600 a; echo mine > d/new");
    await approve();
    assert.deepEqual([tree().a, tree()["d/new"], tree()["d/c"]], ["100600 1\nx\n", "100644 mine\n", undefined]);
  });

  it("do not include unsaved changes to other lines, which are merged", async () => {
    const buffers = new Map<string, string>();
    const { contain, project, journal } = workspace("seq 5 > n", { documents: withBuffers(buffers) });
    const { approve } = await contain("sed -i s/1/one/ n");
    buffers.set(project.path("n"), "1\n2\n3\n4\ntyped\n");
    await approve();
    assert.equal(project.read("n"), "one\n2\n3\n4\ntyped\n");
    await journal.undo();
    assert.equal(project.read("n"), "1\n2\n3\n4\ntyped\n");
  });

  it("include unsaved changes, unless that file is rejected", async () => {
    const buffers = new Map<string, string>();
    const { contain, project } = workspace(SETUP, { documents: withBuffers(buffers) });
    const { approve } = await contain("echo x > a; echo x > b");
    buffers.set(project.path("a"), "typed");
    await assert.rejects(approve({ b: "draft\n" }), /work\/a changed meanwhile[^]*\+draft/);
    assert.equal(project.read("b"), "2\n");
    await approve({ a: null });
    assert.deepEqual([project.read("a"), project.read("b")], ["1\n", "x\n"]);
  });
});
