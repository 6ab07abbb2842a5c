import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { mock } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import type { BackEnd } from "../../../src/policy/modes";
import { TEMPORARY } from "../../../src/policy/places";
import { Draft } from "../../../src/workspace/draft/draft";
import { hasOwnCommits } from "../../../src/workspace/draft/git-copy";
import { orUndefined } from "../../../src/base/errors";
import { eventually } from "../../support/eventually";
import { AVAILABLE, useBackEnd } from "../back-ends/back-ends";
import { Cli, DONE, runs, writes } from "../cli/cli";
import { repository } from "../drafts/drafting";
import type { Project } from "../project";
import { PAGE, withFreePages } from "./limits";

const RUN = ["run", "go", "--mode", "draft"];
const NOTHING_HIDDEN = { isHidden: () => false, isRestricted: () => false, hidingKey: "" };

function openDraft({ root, home }: Project, backEnd: BackEnd, id: string) {
  const [store, probe] = [home.path(".assent"), backEnd === "overlay" ? { backEnd } : { backEnd, lack: "" }];
  const options = { roots: [root], home: home.root, store, probeSandbox: async () => probe };
  return Draft.open(path.join(store, "drafts", id), options, NOTHING_HIDDEN);
}

/** From this write on, each fails. Nothing more is saved then, as after a kill. */
function failWritesFrom(first: number) {
  const full = { code: "ENOSPC", errno: -28, syscall: "write" };
  let count = 0;
  for (const name of ["writeFileSync", "renameSync"] as const) {
    const original = fs[name] as (...args: unknown[]) => void;
    mock.method(fs, name, (...args: unknown[]) => {
      if (++count >= first) throw Object.assign(new Error("ENOSPC"), full);
      original(...args);
    });
  }
}

describe("a draft under stress", () => {
  const cli = new Cli();
  const stored = () => fs.readdirSync(cli.home.path(".assent/workspaces"), { recursive: true, encoding: "utf8" });
  const drafts = () => stored().filter((file) => /\/drafts\/[^/]+$/.test(file));
  const onFullStore = (pages: number, ...args: string[]) =>
    withFreePages(cli, cli.home.path(".assent"), pages, ...args);
  afterEach(() => mock.reset());

  for (const backEnd of AVAILABLE)
    describe(`with the back end "${backEnd}"`, () => {
      useBackEnd(backEnd);

      it("leaves nothing of a first copy that fills the disk, and says so", async () => {
        cli.project.write({ large: "x".repeat(300 * PAGE) });
        cli.model.script(writes("a.txt"), DONE);
        const { code, stderr } = await onFullStore(200, ...RUN);
        assert.deepEqual([code, drafts()], [1, []]);
        assert.match(stderr, /The disk that holds .*\.assent is full\. Make room/);
      });

      it("takes nothing for its own that an update had copied when it was cut off", async function () {
        this.timeout(60_000);
        const project = repository({ both: "\0old", edited: "0" });
        for (let step = 1, isCut = true; isCut; step += backEnd === "none" ? 1 : 4) {
          const open = () => openDraft(project, backEnd, `d${step}`);
          const first = await open();
          first.stored.save({ holdsAll: true });
          fs.writeFileSync(first.stored.entryOf(project.path("both")), "\0draft");
          await first.start();
          project.write({ both: `\0${step}`, edited: `${step}`, [`new${step}/file`]: "new" });
          project.git("commit", "-am", `Step ${step}`);
          failWritesFrom(step);
          isCut = await first.update().then(
            () => false,
            () => true,
          );
          mock.reset();
          assert.ok(isCut || step > 8);
          await first.close(true);

          const again = await open();
          try {
            assert.deepEqual(
              [(await again.scan()).changed, hasOwnCommits(again.stored)],
              [[project.path("both")], false],
            );
            await again.start();
            await again.update();
            const read = (name: string) => fs.readFileSync(again.stored.entryOf(project.path(name)), "utf8");
            assert.deepEqual(["both", "edited", `new${step}/file`].map(read), ["\0draft", `${step}`, "new"]);
            assert.deepEqual((await again.scan()).changed, [project.path("both")]);
            assert.ok(again.stored.record.unmerged.includes(project.path("both")), `step ${step}`);
            assert.ok(fs.existsSync(again.stored.placeOf(project.path(".git/HEAD"))));
          } finally {
            await again.close(false);
          }
        }
      });
    });

  it("finds each change among more files than one batch of a scan, also in folders that were clean", async () => {
    const many = Array.from({ length: 2400 }, (_, at) => [`a/node_modules/p${at % 12}/lib/f${at}.js`, ""]);
    const project = repository({ ...Object.fromEntries(many), "b/node_modules/p/lib/f.js": "" });
    const draft = await openDraft(project, "none", "large");
    const own = (name: string) => draft.stored.entryOf(project.path(name));
    const found = async () => {
      // A change counts as new for a moment.
      await delay(50);
      const { changed, outputs } = await draft.scan();
      const paths = [...changed, ...[...outputs.values()].flatMap((output) => output.paths)];
      return paths.map((file) => path.relative(project.root, file));
    };
    assert.deepEqual([await found(), await found()], [[], []]);
    fs.renameSync(own("a"), own("c"));
    fs.renameSync(own("b"), own("a"));
    assert.ok((await found()).includes("a/node_modules/p/lib/f.js"));
    fs.renameSync(own("a"), own("b"));
    fs.renameSync(own("c"), own("a"));
    assert.deepEqual([await found(), await found()], [[], []]);
    const [written, deleted] = ["a/node_modules/p9/lib/f9.js", "b/node_modules/p/lib/f.js"];
    fs.writeFileSync(own(written), "patched");
    fs.rmSync(own(deleted));
    assert.deepEqual([await found(), await found()], Array(2).fill([written, deleted]));
    await draft.close(false);
  });

  it("blames a full disk, not the sandbox, and can be discarded there", async () => {
    cli.model.script(writes("a.txt"), DONE);
    await cli.run(...RUN);
    const { stderr } = await onFullStore(2, "draft", "apply", "--yes");
    assert.match(stderr, /The disk that holds .* is full/);
    assert.equal((await onFullStore(0, "draft", "discard", "--yes")).code, 0);
    assert.deepEqual([drafts(), cli.project.has("a.txt")], [[], false]);
  });

  describe("after a kill", () => {
    useBackEnd("portable");

    it("leaves no temporary folder and no half-made copy behind", async () => {
      const leadsHere = (name: string) =>
        orUndefined(() => fs.readlinkSync(path.join(TEMPORARY, name, "tmp")))?.startsWith(cli.home.root);
      const temporary = () => fs.readdirSync(TEMPORARY).filter(leadsHere);
      cli.model.script(writes("a.txt"), runs("sleep 600"));
      const running = cli.start(RUN);
      await cli.model.request(1);
      assert.match((await cli.run("draft", "list")).stdout, /in use/);
      assert.equal(temporary().length, 1);
      running.child.kill("SIGKILL");
      await running.code;
      const [draft] = drafts();
      // Its owner was killed before it had written its id.
      cli.home.write(
        Object.fromEntries(["owner", "base.bin"].map((name) => [`.assent/workspaces/${draft}0/${name}`, ""])),
      );
      await eventually(async () => {
        assert.match((await cli.run("draft", "list")).stdout, /waiting .* 1 file/);
        assert.deepEqual([temporary(), drafts()], [[], [draft]]);
      }, 15_000);
    });
  });
});
