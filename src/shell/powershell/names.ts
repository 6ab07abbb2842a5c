import type { PlatformFacts } from "../../policy/places";
import { namesIn } from "../options";
import type { Cmdlet, Cmdlets } from "./cmdlet";
import { OBJECTS } from "./cmdlets/objects";
import { READING } from "./cmdlets/reading";
import { WEB } from "./cmdlets/web";
import { MKDIR, WRITING } from "./cmdlets/writing";

export const CMDLETS: Cmdlets = { ...READING, ...WRITING, ...WEB, ...OBJECTS };

/** The aliases of cmdlets that are not in the table. Those after a `/` exist only on Windows. */
const OTHER_ALIASES = `
  Clear-History clhy, Clear-Host cls / clear, Clear-Item cli, Clear-ItemProperty clp, Clear-Variable clv,
  Convert-Path cvpa, Copy-ItemProperty / cpp, Disable-PSBreakpoint dbp, Enable-PSBreakpoint ebp, Enter-PSSession etsn,
  Exit-PSSession exsn, Export-Alias epal, Export-Csv epcsv, Format-Custom fc, Format-Hex fhx, Format-Wide fw,
  Get-Alias gal, Get-Clipboard gcb, Get-Error gerr, Get-Help / man help, Get-History ghy h history,
  Get-ItemProperty gp, Get-ItemPropertyValue gpv, Get-Job gjb, Get-Member gm, Get-Module gmo, Get-Process gps / ps,
  Get-PSBreakpoint gbp, Get-PSCallStack gcs, Get-PSDrive gdr, Get-PSSession gsn, Get-Service / gsv, Get-Variable gv,
  Get-TimeZone gtz,
  Get-WmiObject / gwmi, Import-Alias ipal, Import-Module ipmo, Invoke-Command icm, Invoke-Expression iex,
  Invoke-History ihy r, Invoke-Item ii, Invoke-WmiMethod / iwmi, Move-ItemProperty mp, New-Alias nal, New-Module nmo,
  New-PSDrive ndr / mount, New-PSSession nsn, New-Variable nv, Receive-Job rcjb, Receive-PSSession rcsn,
  Remove-ItemProperty rp, Remove-Job rjb, Remove-Module rmo, Remove-PSBreakpoint rbp, Remove-PSDrive rdr,
  Remove-PSSession rsn, Remove-Variable rv, Rename-ItemProperty rnp, Set-Alias sal, Set-Clipboard scb, Set-Item si,
  Set-ItemProperty sp, Set-PSBreakpoint sbp, Set-Variable set sv, Start-Job sajb, Start-Process saps / start,
  Start-Service / sasv, Stop-Job spjb, Stop-Process spps / kill, Stop-Service / spsv, Wait-Job wjb`;

const VERB_NOUN =
  /^(add|clear|compress|convert(to|from)?|copy|disable|enable|enter|expand|export|format|get|import|install|invoke|measure|move|new|out|publish|register|remove|rename|restart|save|select|send|set|start|stop|test|uninstall|unregister|update|wait|write)-[a-z]+$/i;

export interface Resolved {
  readonly name: string;
  /** All that it goes by. */
  readonly names: readonly string[];
  /** Left out where its effects are not known. */
  readonly cmdlet?: Cmdlet;
  readonly mayBeProgram?: boolean;
}

const indexes = new Map<boolean, ReadonlyMap<string, Resolved>>();

/** The cmdlet that a command's name means; `undefined` for a program or a script. */
export function resolveName(written: string, { windows }: Pick<PlatformFacts, "windows">): Resolved | undefined {
  if (!indexes.has(windows)) indexes.set(windows, indexFor(windows));
  const name = written.replace(/^Microsoft\.PowerShell\.\w+\\(?=\w+-\w+$)/i, "");
  return indexes.get(windows)!.get(name.toLowerCase()) ?? (VERB_NOUN.test(name) ? { name, names: [name] } : undefined);
}

function indexFor(windows: boolean): Map<string, Resolved> {
  const index = new Map<string, Resolved>();
  const add = (name: string, { aliases, windowsAliases, oldAliases }: Cmdlet, cmdlet?: Cmdlet): void => {
    const old = windows ? namesIn(oldAliases) : [];
    const names = [name, ...namesIn(aliases), ...(windows ? namesIn(windowsAliases) : []), ...old].filter(Boolean);
    for (const each of names) index.set(each.toLowerCase(), { name, names, cmdlet, mayBeProgram: old.includes(each) });
  };
  for (const [name, cmdlet] of Object.entries(windows ? { ...CMDLETS, mkdir: MKDIR } : CMDLETS)) {
    add(name, cmdlet, cmdlet);
  }
  for (const entry of OTHER_ALIASES.split(",")) {
    const [everywhere, windowsAliases] = entry.split("/");
    const [name, ...aliases] = namesIn(everywhere);
    add(name!, { aliases: aliases.join(" "), windowsAliases });
  }
  return index;
}
