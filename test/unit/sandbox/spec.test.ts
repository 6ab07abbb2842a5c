import assert from "node:assert/strict";
import { HiddenFiles } from "../../../src/paths/hidden-files";
import { visiblePlaces } from "../../../src/sandbox/view";
import { useContained } from "./contained";

describe("a sandbox's specification", () => {
  const open = useContained();

  it("says as plain data what is visible, hidden and replaced", () => {
    const box = open();
    box.home.write({ ".nvm/tool": "", ".nvm/.env": "A=1\n", ".ssh/id_rsa": "" });
    const [roots, home] = [[box.root], box.home.root];
    const isHidden = (file: string) => file.endsWith(".env");
    const hiddenFiles = new HiddenFiles(isHidden, [...roots, home]);
    const draft = {
      drafted: roots,
      objects: ["/objects"],
      temporary: "/own",
      own: "/outlet",
      caches: "/caches",
      toolSettings: {},
      standIns: { source: "/from", at: "/at" },
    };
    const places = visiblePlaces({ ...draft, roots, home, closed: [], hiddenFiles, isHidden, gitSettings: "[user]" });
    assert.deepEqual(structuredClone(places), places);
    const inHome = [".", ".nvm", ".nvm/.env", ".gitconfig", ".ssh"].map((name) => box.home.path(name));
    assert.deepEqual(
      [box.root, "/objects", "/tmp", "/usr", ...inHome].map((at) => places.get(at)),
      [
        { kind: "draft", takesWrites: true },
        { kind: "draft", takesWrites: false },
        { kind: "kept", source: "/own", takesWrites: true },
        { kind: "host", takesWrites: false },
        { kind: "temporary", bytes: 2 ** 30 },
        { kind: "host", takesWrites: true },
        { kind: "hidden", isFolder: false },
        { kind: "text", text: "[user]" },
        undefined,
      ],
    );
  });
});
