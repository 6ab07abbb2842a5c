import assert from "node:assert/strict";
import { Project } from "../project";

describe("build tools", () => {
  const project = new Project();
  const decision = (line: string, allow: readonly string[]) => project.command(line, { allow: [...allow] }).decision;

  it("take a script for a check by its name", () => {
    const isCheck = (name: string) => decision(`npm run ${name}`, ["@checks"]) === "allow";
    const checks = "test test:unit lint-fix typecheck check-types api:build data:check run_tests fmt compileJava".split(
      " ",
    );
    const others = `start build:deploy test:db:reset prepublish-check make-test-user build-and-ship latest contest
      docker:build buildAndPush test.js clean:build`.split(/\s+/);
    assert.deepEqual([...checks, ...others].filter(isCheck), checks);
  });

  for (const [approved, other] of [
    ["npm run docs", "npm run release"],
    ["npm run --silent", "npm run --silent release"],
    ["npm -s", "npm -s run release"],
    ["pnpm -r", "pnpm -r release"],
    ["yarn workspace web", "yarn workspace web release"],
    ["npx -y", "npx -y other"],
    ["npx tsx@4 a.ts", "npx tsx@4 -e 1"],
    ["node --no-warnings", "node --no-warnings -e 1"],
    ["node --test ../me", "node --test -e 1"],
    ["uv run python a.py", "uv run python -c 1"],
    ["python manage.py migrate", "python manage.py flush"],
    ["uv run python --version", "uv run python -c 1"],
    [".venv/bin/python --version", ".venv/bin/python -c 1"],
    ["tox exec -- regen", "tox exec -- other"],
    ["make docs", "make docs deploy"],
    ["make docs", "make docs SHELL=regen"],
    ["make -C ../me", "make -C ../me deploy"],
    ["MODE=a make", "MODE=a make deploy"],
    ["mise run docs", "mise run docs ::: deploy"],
    ["just docs", "just docs deploy"],
    ["gradle clean", "gradle clean publish"],
    ["gradle bootRun", "gradle bootRun publish"],
    ["nx run-many -t docs", "nx run-many -t docs deploy"],
    ["cargo +nightly run", "cargo +nightly publish"],
    ["go run ./a", "go run ./b"],
    ["dotnet --info", "dotnet --info a.dll"],
  ] as const) {
    it(`do not let a grant for \`${approved}\` cover \`${other}\``, () => {
      const { always } = project.command(approved);
      assert.equal(decision(approved, always), "allow");
      assert.equal(decision(other, always), "ask");
    });
  }
});
