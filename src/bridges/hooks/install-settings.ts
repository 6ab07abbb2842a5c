import { getNodeValue, parse, type Node, type ParseError } from "jsonc-parser";
import { faultAt, parseJsonObject } from "../../config/settings-file";
import { spliced } from "../../config/edit-text";
import { isDeepStrictEqual } from "node:util";
import { EVENTS, HOST_NAMES, type HookHost } from "./hosts";
import { isAssentCommand, SHELL_MARK, SHELL_VARIABLE } from "./install-command";
import { withChild, withoutValue } from "./install-json";

/** The text of a host's settings file. Each change gives a new one, with the rest as it was. */
export class HostSettings {
  private readonly root: Node | undefined;

  constructor(
    private readonly host: HookHost,
    private readonly file: string,
    readonly text: string,
  ) {
    this.root = parseJsonObject(text, file);
  }

  /** Most hosts skip a whole file that is not strict JSON, some without a word. A hook there would never run. */
  requireReadable(): void {
    const errors: ParseError[] = [];
    parse(this.text, errors, { disallowComments: this.host !== "gemini", allowEmptyContent: true });
    if (!errors[0]) return;
    const cause = this.text[errors[0].offset] === "/" ? "a comment" : "a trailing comma";
    throw this.fault(errors[0].offset, `${HOST_NAMES[this.host]} does not read a file with ${cause}. Remove it.`);
  }

  valueAt(...path: string[]): unknown {
    const node = this.nodeAt(path);
    return node && getNodeValue(node);
  }

  get isConnected(): boolean {
    return this.ownHooks().length > 0;
  }

  /** Whether the shell's variable is the installer's doing. */
  get setsShell(): boolean {
    return this.ownHooks().some((hook) => (this.commandOf(hook) as string).endsWith(SHELL_MARK));
  }

  withHook(entry: object): HostSettings {
    const group = this.hasGroups ? { matcher: "*", hooks: [entry] } : entry;
    const [own, ...more] = this.ownHooks();
    // Through JSON, as the parser's objects have no prototype.
    const holds = (node: Node, value: object): boolean =>
      isDeepStrictEqual(JSON.parse(JSON.stringify(getNodeValue(node))), value);
    const seesAll = own && (!this.hasGroups || this.nodeAt(["matcher"], own.parent!.parent!.parent)?.value === "*");
    if (seesAll && more.length === 0 && holds(own, entry)) return this;
    const rest = this.withoutHooks();
    const list = rest.hookList();
    return list
      ? rest.changed(withChild(rest.text, list, group))
      : rest.withValue(["hooks", EVENTS[this.host]], [group]);
  }

  withoutHooks(): HostSettings {
    const [own] = this.ownHooks();
    if (!own) return this;
    const list = own.parent!;
    const emptiesGroup = this.hasGroups && list.children!.length === 1;
    return this.changed(withoutValue(this.text, emptiesGroup ? list.parent!.parent! : own)).withoutHooks();
  }

  withoutShell(): HostSettings {
    const node = this.nodeAt(["env", SHELL_VARIABLE]);
    return node ? this.changed(withoutValue(this.text, node)) : this;
  }

  /** For a key that is not there yet. */
  withValue(path: readonly string[], value: unknown): HostSettings {
    if (!this.root) {
      const start = this.text.trim() ? this.text.length : 0;
      const withObject = spliced(this.text, start, this.text.length, `${start ? "\n" : ""}{}\n`);
      return this.changed(withObject).withValue(path, value);
    }
    const [above, key] = [path.slice(0, -1), path.at(-1)!];
    const parent = this.nodeAt(above);
    return parent ? this.changed(withChild(this.text, parent, value, key)) : this.withValue(above, { [key]: value });
  }

  private hookList(): Node | undefined {
    const list = this.nodeAt(["hooks", EVENTS[this.host]]);
    if (list && list.type !== "array") throw this.fault(list.offset, `${EVENTS[this.host]} must be a list, in [ ].`);
    return list;
  }

  private ownHooks(): Node[] {
    const objectsIn = (list: Node | undefined): Node[] => list?.children?.filter(({ type }) => type === "object") ?? [];
    return objectsIn(this.hookList())
      .flatMap((item) => (this.hasGroups ? objectsIn(this.nodeAt(["hooks"], item)) : item))
      .filter((hook) => isAssentCommand(this.commandOf(hook), this.host));
  }

  /** Copilot CLI lists its hooks with no matcher's group around them. */
  private get hasGroups(): boolean {
    return this.host !== "copilot";
  }

  private commandOf(hook: Node): unknown {
    return ["command", "bash", "powershell"].map((key): unknown => this.nodeAt([key], hook)?.value).find(Boolean);
  }

  private nodeAt([key, ...rest]: readonly string[], node = this.root): Node | undefined {
    if (!node || key === undefined) return node;
    if (node.type !== "object") throw this.fault(node.offset, "this must be an object, in { }.");
    const [found, again] = node.children!.filter(({ children }) => children![0]!.value === key);
    // The host would read only the last.
    if (again) throw this.fault(again.offset, `${key} is set twice. Merge the two.`);
    return found && this.nodeAt(rest, found.children![1]);
  }

  private changed(text: string): HostSettings {
    return new HostSettings(this.host, this.file, text);
  }

  private fault(offset: number, cause: string): Error {
    return faultAt(this.text, this.file, offset, cause);
  }
}
