/** Programs, and what stands right before a password among their arguments. Case matters: `-p` is often a port. */
const OPTIONS: readonly (readonly [programs: RegExp, lead: RegExp])[] = [
  [/(?:redis|valkey|keydb)-(?:cli|benchmark)/, /(?:-a|AUTH|auth) +/],
  [
    /(?:docker|podman|nerdctl|buildah|skopeo|oras|crane|registry|az|acr|oc|cf) login|mongo(?:sh|dump|restore|export|import|stat|top|files)?|cqlsh|cypher-shell|twine/,
    /-p(?:=| *(?!=))/,
  ],
  [/mysql\w*|mariadb(?:-\w+)?|7z[ar]?|(?:un)?rar/, /-h?p/],
  [/sqlcmd|[io]sql|bcp|mosquitto_\w+|(?:un)?zip|ipmitool/, /-P */],
  [/ldap\w+/, /-w */],
  [/ssh-keygen/, /-[NP] */],
  [/security (?:add-\w+-password|import|\w+-keychain)/, /-[wpP] +/],
  [/openssl/, /(?:-pass(?:in|out|word)? +["']?pass:|-[kK] +)/],
  [/smbclient|rpcclient/, /(?:-U *|--user[ =])["']?[^\s%]{1,64}%/],
  [/lftp/, /-u *["']?[^\s,]{1,64},/],
  [/curl/, /(?:-[A-Za-z]{0,8}[uU] *|--(?:proxy-)?user[ =]+)["']?[^\s:"']{0,64}:/],
  [/https?|xh/, /(?:-a|--auth)[ =]+["']?[^\s:"']{1,64}:/],
  [/gh secret set/, /(?:-b|--body)[ =]+/],
  [
    /htpasswd/,
    /-[A-Za-z]{0,5}b[A-Za-z]{0,5} +(?:[^\s;&|]{1,200} +){1,4}(?=(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|\S{1,200}) *(?:$|[\n;&|]))/,
  ],
];

/** Passwords that the words right before them give away. */
const LEADS = [
  /\bsshpass(?: -[ve])? +-p */,
  /\bvault login +(?!-)/,
  /\brabbitmqctl (?:add_user|change_password) +\S{1,64} +/,
  /\bConvertTo-SecureString +(?:-String +)?(?!-)/,
  /\b(?:IDENTIFIED BY|identified by|PASSWORD|(?:with|encrypted|login) password) +(?=')/,
  /\s--?(?:[a-z\d]{1,20}-){0,3}(?<!no-|ask-)(?:[Pp]assword|pass(?:wd|phrase)?|pwd?|(?:src|dest)?(?:store|key)pass|requirepass|token|secret|(?:api|secret|access|account)-?key|bearer)[ =]+(?!-)/,
  /\bconfig(?:ure)? set +\S{0,200}(?:[Tt]oken|[Pp]assword|secret_access_key|_auth) +/,
  /\b(?:echo|printf)(?: -n| ["']?%s["']?)? +(?=[^|\n]{1,300}\|[^|\n]{0,300}(?:--password-stdin|--with-token|\bsudo -S|\bchpasswd))/,
];

/** The rest of one command, up to some word of it. */
const ARGUMENTS = String.raw`(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\\[^]|[^\n;&|"'\\]){0,300}?\s`;
/** A variable is no secret, and neither is a rule's `*` or a mask. */
const VALUE = String.raw`(?!\*+(?:[\s"')]|$))(?:(?<=')[^'\n]{1,500}|(?<=")(?!\$)[^"\n]{1,500}|(?<!["'])(?![$<>])(?:\\.|[^\s"';&|\\]){1,500})`;

/** Each match ends in a password that a command line gives. The first group is what leads up to it. */
export const PASSWORD_OPTIONS = [
  ...OPTIONS.map(
    ([programs, lead]) => String.raw`\b(?:${programs.source})(?:\.exe)?(?=["']?\s)["']?${ARGUMENTS}${lead.source}`,
  ),
  ...LEADS.map(({ source }) => source),
].map((lead) => new RegExp(`(${lead}["']?)${VALUE}`, "g"));
