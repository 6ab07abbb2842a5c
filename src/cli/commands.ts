// One lazy bundle for all, as each would carry its own copy of the configuration's code.
export { accept } from "./accept";
export { chat } from "./chat";
export { installHook, uninstallHook } from "./hook-install";
export { importRules } from "./import";
export { log } from "./log";
export { addPermission, lintPermissions, listPermissions, revokePermission } from "./permissions";
export { run } from "./run";
export { sandbox } from "./sandbox";
export { listSkills, runSkill } from "./skills";
export { testApproval } from "./test-approval";
export { undo } from "./undo";
