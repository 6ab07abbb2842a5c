import assert from "node:assert/strict";
import { HiddenFiles } from "../../../src/paths/hidden-files";
import { visiblePlaces } from "../../../src/sandbox/view";
import { useContained } from "./contained";

describe("a sandbox's specification", () => {
  const open = useContained();

  it("says as plain data what is visible, hidden and replaced", async () => {
    const box = open({ ".env": "A=1\n", "a.txt": "" });
    box.git("init");
    box.git("remote", "add", "origin", "https://me:hunter2@example.com/a.git");
    const [roots, home] = [[box.root], box.home.root];
    const isHidden = (file: string) => file === box.path(".env");
    const overlay = { root: box.root, layers: [], upper: "/upper", work: "/work" };
    const hiddenFiles = new HiddenFiles(isHidden, [...roots, home]);
    const options = { overlays: [overlay], roots, home, closed: [], hiddenFiles, isHidden, gitSettings: "" };
    const { places } = await visiblePlaces(options);
    assert.deepEqual(structuredClone(places), places);
    assert.deepEqual(places.get(box.root), { kind: "overlay", overlay });
    assert.deepEqual(places.get(box.path(".env")), { kind: "hidden", isFolder: false, mayBeReplaced: true });
    assert.deepEqual(places.get(box.path(".git")), { kind: "host", takesWrites: false });
    assert.match(JSON.stringify(places.get(box.path(".git/config"))), /"text".*https:\/\/example.com/);
    assert.equal(places.get(home)?.kind, "temporary");
  });
});
