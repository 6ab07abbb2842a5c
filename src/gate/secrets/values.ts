import type * as Dotenv from "dotenv";
import { namesSecretValue, secretsIn } from "../../policy/secret-text";

/** A shorter value is all over ordinary text. */
export const MIN_LENGTH = 6;

const PRIVATE_KEY = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----([^]*?)(?:-----END |$)/g;
const ARMOURED = /-----BEGIN [^]*?(?:-----END [A-Z\d ]*-*|$)/g;
/** `name = value` as variables, INI, YAML, TOML and JSON write it, in a comment too. */
const PAIR =
  /(?<![\w.-]|\S\/|^\/)([\w.-]{1,100})["']?[ \t]*(?:=|:(?!\/\/))[ \t]*(?:"((?:\\.|[^"\\\n]){0,8000})"|'([^'\n]{0,8000})'|[|>][+-]?((?:\n[ \t]+\S+(?=\n|$)){1,200})|(?<!":[ \t]{0,8})["']?([^\n]*))/gm;
/** As Maven's settings, `.netrc` and `.pgpass` hold a password. */
const PASSWORD =
  /<pass(?:word|phrase)>([^<\n]+)<|(?<!\S)password[ \t]+"?([^\s"=]+)|^[^:\n]*:[\d*]+:[^:\n]*:[^:\n]*:(.+)$/gm;
/** A line with no name, as in a file that holds nothing but a token. */
const TOKEN_ALONE = /^(?![#[]|[A-Z\d_]+=$)[^\s=:"']+={0,2}$/;
const USER_IN_URL = /(?<=:\/\/)([^\s/:@"'<>?#]{0,256})(?::(?!\d{1,5}[?#][\w-]+=)([^\s/"<>]{1,512}))?@(?=[\w[])/g;

const MORE_SECRET_NAMES = /(^|[_.-])(pw|salt|pepper|seed|mnemonic|signing|cookie|key(-data)?)$/i;
/** These say something about a secret, or name a thing that output is expected to show. */
const DESCRIBING_NAME =
  /(^|[_.-])(ur[il]s?|endpoint|host|domain|(user)?name|user|email|type|mode|method|provider|header|prefix|region|scopes?|issuer|audience|algorithm|hasher|bucket|store|helper|path|file|dir|ttl|timeout|expir\w+|length|limit|tokens|version|sha|commit|id)$|public|publishable/i;
/** Under another name, such as `SORT_KEY` or `AUTH_STRATEGY`, a few plain words are a setting, which code spells too. */
const SURE_NAME =
  /(secret|pass|pwd?|token|credential|salt|pepper|mnemonic|signing)(?![a-z]*[_.-](storage|strategy|policy|field|param|format|backend|driver|redirect|route|table)$)|(api|access|private|master|crypt[a-z]*|app|jwt|licen[cs]e|hmac|session|admin|auth)[_.-]?key|^key$/i;
const FEW_WORDS = /^\/?[a-z]{2,14}([._/-][a-z]{1,14}|[A-Z][a-z]{1,13}){0,2}$/;
const PASSWORD_NAME = /(pass(word|wd|phrase)?|pwd?|secret)$/i;
/** As in a variable, an option, JSON or a URL. */
const PASSWORD_LEADS = /(?<=(?:pass(?:word|wd|phrase)?|pwd?|secret)[ \t"'\\:=>]{1,8}|:\/\/[^\s/:]{0,64}:)/iy;

const PLAIN_WORD = /^([A-Z]?[a-z]{1,13}|[A-Z]{1,14}|\d{1,7})$/;
const ORDINARY = [
  PLAIN_WORD,
  /^([\d.:]+\.[\d.:]+|(.)\2*|localhost:\d+|([A-Z]+_){1,4}(PASS(WORD)?|TOKEN|SECRET|KEY))$/,
  // What stands in for a value.
  /^(\$[A-Z_]+$|\$[{(]|#?\{.*\}$|<.*>$|%\w+%$|%[sd]$|\[secret:|your[ _-]|(change|replace)[ _-]?(me|this))/i,
];
const MADE_UP_WORD = /^[a-z]{2,}(secret|passw(or)?d)[a-z]*$|^secret(pass|key|token|value)[a-z]*$/i;
const USUAL_PASSWORD = /^(pass(word)?|secret|token|postgres|mysql|root|admin|guest|test|example|changeme)$/i;
const LOCATION = /^([a-z][\w+.-]*:\/\/|(\.{1,2}|~)[/\\]|[A-Z]:\\|(\/[a-z._-]+){2}|[\w/.-]+\.(pem|key|json|p12)$)/;

/** Whether letters, digits and cases alternate as they do in no word, version or model name. */
export function looksRandom(text: string): boolean {
  return (text.match(/[A-Za-z\d]{8,}/g) ?? []).some((word) => {
    const turns = word.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)/g)?.length ?? 0;
    const humps = word.match(/[a-z][A-Z]/g)?.length ?? 0;
    return turns >= 3 || (word.length >= 16 && (turns + humps) * 5 >= word.length);
  });
}

function isOrdinary(value: string): boolean {
  return value.length < MIN_LENGTH || (!MADE_UP_WORD.test(value) && ORDINARY.some((pattern) => pattern.test(value)));
}

/** A password that is a plain word is all over ordinary text, and so a secret only where it is given as a password. */
export function isSecretAt(text: string, at: number, value: string): boolean {
  PASSWORD_LEADS.lastIndex = at;
  return !isOrdinary(value) || (PASSWORD_LEADS.test(text) && !/\w/.test(text[at + value.length] ?? ""));
}

function isPlainPassword(value: string): boolean {
  return value.length >= MIN_LENGTH && PLAIN_WORD.test(value) && !USUAL_PASSWORD.test(value);
}

function wordsOf(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1_$2");
}

function isNamedSecret(name: string): boolean {
  const words = wordsOf(name);
  return !DESCRIBING_NAME.test(words) && (namesSecretValue(words) || MORE_SECRET_NAMES.test(words));
}

/** Where a text has the password of a URL, or a token in the place of its user. */
export function credentialsInUrls(text: string): { at: number; value: string }[] {
  return [...text.matchAll(USER_IN_URL)].flatMap(({ index, 1: user = "", 2: password = "" }) => [
    ...(user.length >= 16 && (looksRandom(user) || secretsIn(user).length > 0) ? [{ at: index, value: user }] : []),
    ...(isOrdinary(password) || password === "x-oauth-basic" ? [] : [{ at: index + user.length + 1, value: password }]),
  ]);
}

/** A password that is a plain word is a secret only after its user's name. */
function secretsOfUrls(text: string): string[] {
  const logins = [...text.matchAll(USER_IN_URL)].filter(
    ({ 1: user, 2: password = "" }) =>
      /^[a-z\d]+$/i.test(password) && isOrdinary(password) && password !== user && !USUAL_PASSWORD.test(password),
  );
  return [...credentialsInUrls(text).map(({ value }) => value), ...logins.map(([login]) => login.slice(0, -1))];
}

/** The secrets in a named value. With `anyName`, a value that looks random is one whatever it is called. */
export function secretsOfValue(name: string, value: string, anyName: boolean): string[] {
  if (value.includes("-----BEGIN ")) return keyLines(value).filter((line) => !isOrdinary(line));
  const inside = [...secretsOfUrls(value), ...secretsIn(value)];
  const lines = value.split(/\n|\\n/).map((line) => line.trim());
  if (LOCATION.test(value)) {
    const parts = anyName && value.includes("://") ? value.split(/[/?&=#]/).slice(3) : [];
    inside.push(...parts.filter((part) => part.length >= 20 && looksRandom(part)));
  } else if (isNamedSecret(name) && PASSWORD_NAME.test(name) && isPlainPassword(value)) return [value];
  else if (FEW_WORDS.test(value) && !SURE_NAME.test(wordsOf(name)) && !/secret/i.test(value)) return [];
  else if (isNamedSecret(name) || (anyName && !DESCRIBING_NAME.test(wordsOf(name)) && looksRandom(value)))
    inside.push(...lines);
  return inside.filter((each) => !isOrdinary(each));
}

/** The secrets of a secret file or of git's settings. Of a key, each line is one, since output may show any of them. */
export function secretsOfFile(name: string, text: string): string[] {
  const isVariables = /\.env|\.dev\.vars|secrets?\.|\.tfvars/i.test(name);
  const rest = text.replace(ARMOURED, "");
  const alone = rest.split("\n").flatMap((line) => TOKEN_ALONE.exec(line.trim()) ?? []);
  return [
    ...[...pairsIn(rest), ...(isVariables ? variablesIn(rest) : [])]
      // Other such files, as Terraform's state, are large and mostly hold other things.
      .filter(([key, value]) => isVariables || isNamedSecret(key) || /\b(basic|bearer) /i.test(value))
      .flatMap(([key, value]) => secretsOfValue(key, value, isVariables)),
    ...[...rest.matchAll(PASSWORD)]
      .map((match) => match[1] ?? match[2] ?? match[3]!)
      .filter((value) => !isOrdinary(value) || isPlainPassword(value)),
    ...[
      ...keyLines(text),
      ...secretsOfUrls(rest),
      ...alone.filter((line) => looksRandom(line) || line === rest.trim()),
    ].filter((value) => !isOrdinary(value)),
  ];
}

/** For values that span lines. The parser takes quadratic time over blank lines. */
function variablesIn(text: string): [name: string, value: string][] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- on first use, as for YAML
  return Object.entries((require("dotenv") as typeof Dotenv).parse(text.replace(/\n\s+/g, "\n")));
}

function pairsIn(text: string): [name: string, value: string][] {
  return [...text.matchAll(PAIR)].map(({ 1: name = "", 2: double, 3: single, 4: block, 5: bare = "" }) => [
    name,
    double?.replace(/\\(["\\/$])/g, "$1") ?? single ?? block ?? bare.replace(/\s#.*/, "").trim(),
  ]);
}

function keyLines(text: string): string[] {
  return [...text.matchAll(PRIVATE_KEY)].flatMap(
    ([, body = ""]) => body.replace(/\\[rn]/g, "\n").match(/(?<!\S)[A-Za-z\d+/=]{6,}(?![^\s"'])/g) ?? [],
  );
}
