import assert from "node:assert/strict";
import { scratchFolder } from "../../../scripts/project";
import { findSkills, parseSkill, skillNamed } from "../../../src/agent/skills";
import { LiveConfig } from "../../../src/config/live-config";
import { Folder, type Files } from "../../support/folder";

const CLEAN =
  "---\nname: notes\ndescription: Writes notes\nauto_approve:\n  - grep\n  - edit({a,b}/**)\n---\nOne.\n\n---\nTwo.\n";
const FILE = "project/.assent/skills/notes/SKILL.md";

function workspaceWith(files: Files) {
  const home = new Folder(scratchFolder());
  home.write(files);
  const workspace = {
    roots: [home.path("project")],
    home: home.root,
    store: home.path(".assent"),
    settings: { layers: () => [] },
  };
  return { home, workspace, skill: (name = "notes") => skillNamed(findSkills(workspace), name) };
}

describe("skills", () => {
  for (const [how, text] of Object.entries({
    clean: CLEAN,
    "with a BOM and CRLF": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
    "with blank lines and comments": `\n\n${CLEAN.replace("---\n", "--- \n# Ours\n\n")}\n\n`,
    "with keys in another case": CLEAN.replace("auto_approve", "Auto-Approve").replace("name: n", "Name: N"),
    "with a list on one line": CLEAN.replace("\n  - grep\n  -", " grep,"),
    "with a comment among another agent's keys": CLEAN.replace("name:", "metadata:\n  a: b\n# c\n  d: e\nname:"),
    "with another agent's keys": CLEAN.replace("name:", "allowed-tools: Bash\nlicense: MIT\nname:"),
  })) {
    it(`reads a file that is ${how}`, () => {
      const { name, description, autoApprove, instructions } = workspaceWith({ [FILE]: text }).skill();
      assert.deepEqual(
        [name, description, autoApprove, instructions],
        ["notes", "Writes notes", ["grep", "edit({a,b}/**)"], "One.\n\n---\nTwo."],
      );
    });
  }

  for (const [text, message] of [
    ["Just words.", /line 1: a skill starts with front matter/],
    [`\n${CLEAN.replace("auto_approve", "auto_aprove")}`, /line 5: .*Did you mean auto_approve/],
    [CLEAN.replace("grep", "run(("), /line 5: auto_approve cannot be read/],
    [CLEAN.replace("grep", "@checks"), /line 5: .*needs quotes/],
    ["---\nname: notes\n---\n", /has no instructions/],
    [CLEAN + "a".repeat(100_000), /longer than 100,000/],
  ] as const) {
    it(`names the cause: ${message.source}`, () => assert.throws(() => parseSkill(text, "SKILL.md"), message));
  }

  it("takes a description without quotes", () => {
    for (const text of ["[beta] Writes", "`x` writes", "Use when: asked"])
      assert.equal(parseSkill(`---\ndescription: ${text}\n# Ours\n---\nOne.`, "SKILL.md").description, text);
  });

  it("keeps consent over a change of line endings, and over no other", async () => {
    const { home, workspace, skill } = workspaceWith({ [FILE]: CLEAN });
    assert.equal(skill().standing, "unreviewed");
    await new LiveConfig(workspace).consent.save([skill().consent], []);
    const standingOf = (text: string) => (home.write({ [FILE]: text }), skill().standing);
    const texts = [CLEAN.replaceAll("\n", "\r\n"), CLEAN.replace("One", "Three"), CLEAN.replace("grep", "bash")];
    assert.deepEqual(texts.map(standingOf), ["accepted", "unreviewed", "unreviewed"]);
  });

  it("tells a broken one of another agent's from one of its own", () => {
    const hasOwnFault = (file: string) => findSkills(workspaceWith({ [file]: "" }).workspace).hasOwnFault;
    assert.deepEqual([FILE, FILE.replace(".assent", ".claude")].map(hasOwnFault), [true, false]);
  });

  it("prefers the user's own, which needs no consent, and is not stopped by a broken one", () => {
    const { skill } = workspaceWith({
      [FILE]: CLEAN,
      ".assent/skills/Notes/skill.md": CLEAN,
      ".assent/skills/bad/SKILL.md": "",
    });
    assert.deepEqual([skill().source, skill().standing], ["~/.assent/skills/Notes/skill.md", "accepted"]);
    assert.throws(() => skill("bad"), /front matter/);
    assert.throws(() => skill("../notes"), /is not a skill/);
  });
});
