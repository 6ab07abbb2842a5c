import type { EditorOptions } from "./editor";
import { Session } from "./session";

const TEST_TIMEOUT_MS = 180_000;

let open: { key: string; session: Session } | undefined;

async function discard(): Promise<void> {
  const session = open?.session;
  open = undefined;
  await session?.close();
}

after(discard);

/**
 * Gives each test of the enclosing `describe` a session. An editor takes seconds to start, so it is kept for as long as
 * the next test asks for the same options, across files too. A test ends its run and saves its files;
 * `Editor.reset` does the rest. Other files and remembered answers stay, so each test uses names of its own, or asks
 * for a `fresh` editor, which no earlier test has used.
 * A failure leaves a screenshot in out/screenshots, and the next test gets a new editor.
 */
export function useSession({ fresh, ...options }: EditorOptions & { fresh?: boolean } = {}): () => Session {
  const key = JSON.stringify(options);

  beforeEach(async function () {
    this.timeout(TEST_TIMEOUT_MS);
    this.currentTest?.timeout(TEST_TIMEOUT_MS).slow(20_000);
    if (fresh || open?.key !== key) await discard();
    else await open.session.editor.reset();
    open ??= { key, session: await Session.start(options) };
  });

  afterEach(async function () {
    this.timeout(TEST_TIMEOUT_MS);
    if (!open || this.currentTest?.state === "passed") return;
    console.log(`      Screenshot: ${await open.session.editor.screenshot(this.currentTest!.title)}`);
    await discard();
  });

  return () => open!.session;
}
