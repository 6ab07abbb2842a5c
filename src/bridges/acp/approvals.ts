import { isSamePath } from "../../base/files";
import { sameLines } from "../../workspace/line-endings";
import type { Stage } from "../../workspace/stage";
import type { ToolCall } from "../../policy/effects";
import type { Permit } from "../../gate/action";
import type { Workspace } from "../../workspace/workspace";

/** A write as it was reviewed. Applying it fails if the file has changed since. */
export interface ApprovedWrite {
  readonly path: string;
  readonly text: string;
  readonly stage: Stage;
}

/** What one permitted tool call may still have us do, until it ends. Each write and command counts once. */
export class Approval {
  private readonly commands: ToolCall[];

  constructor(
    private readonly workspace: Workspace,
    private readonly calls: readonly ToolCall[],
    readonly permit: Permit,
    private readonly writes: ApprovedWrite[],
  ) {
    this.commands = calls.filter(({ tool }) => tool === "execute_command");
  }

  coversRead(file: string): boolean {
    return this.calls.some(({ tool, args }) => /^(read|edit)_file$/.test(tool) && this.isAt(args.path, file));
  }

  /** An agent that read the file from us gives it back with masks. */
  takeWrite(file: string, text: string, mask: (text: string) => string): ApprovedWrite | undefined {
    const fits = (approved: string): boolean => sameLines(approved, text) || sameLines(mask(approved), text);
    return take(this.writes, (write) => this.isAt(write.path, file) && fits(write.text));
  }

  /** `lines` are the spellings of one command. */
  takeCommand(lines: readonly string[], folder: string): boolean {
    const fits = ({ args }: ToolCall): boolean => lines.includes(args.command as string) && this.isAt(args.cwd, folder);
    return take(this.commands, fits) !== undefined;
  }

  private isAt(approved: unknown, file: string): boolean {
    return isSamePath(this.workspace.locate(approved as string | undefined), this.workspace.locate(file));
  }
}

function take<Item>(items: Item[], fits: (item: Item) => boolean): Item | undefined {
  const at = items.findIndex(fits);
  return at < 0 ? undefined : items.splice(at, 1)[0];
}
