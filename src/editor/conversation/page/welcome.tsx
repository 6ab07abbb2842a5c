import type { VNode } from "preact";
import { command } from "./host";
import { Icon } from "./icons";

export function Welcome({ hasTour }: { hasTour: boolean }): VNode {
  return (
    <div class="welcome">
      <Icon name="shield" />
      <h1>What should the agent do?</h1>
      <p>It reads your project, and asks before anything risky. You see each edit as a diff, and can undo it.</p>
      {hasTour && (
        <>
          <button class="primary" onClick={command("startTour")}>
            Start the tour
          </button>
          <p>A scripted agent fixes this sample's failing test. It needs no key.</p>
        </>
      )}
      <ul>
        <li>
          <kbd>@</kbd> adds a file
        </li>
        <li>
          <kbd>Shift</kbd> <kbd>Enter</kbd> starts a new line
        </li>
      </ul>
      <button class="link" onClick={command("getStarted")}>
        Get started
      </button>
      <button class="link" onClick={command("openRun")}>
        Open an earlier run
      </button>
    </div>
  );
}
