const POWERS = "system|getline|ENVIRON|ARGV|ARGC|SYMTAB|FUNCTAB|PROCINFO|extension";
const POWER = new RegExp(`^(\\d.*)?(${POWERS})$`);
const SUSPECT = new RegExp(`${POWERS}|[>|@]|\\\\[\\r\\n]`);
const TOKEN = /[ \t]+|#[^\n]*|"(?:\\.|[^"\\\n])*"|\w+|\|\||\+\+|--|[-+*/%^!~<>=&?:;,.$(){}[\]\n]/y;
// Some awks end a regular expression at a slash between brackets, so none is taken there.
const REGEX = /\/(?:\\.|\[(?:\^|(?!\^))(?!\])(?:\[:[a-z]+:\]|\\[^\]/\n]|[^[\]\\/\n])+\]|[^[\\/\n])+\//y;
const TO_TERMINAL = /> *"\/dev\/std(err|out)" *(?=[;}\n]|$)/y;
const KEYWORD = /^(printf?|return|else|do|in|case|exit)$/;
/** A slash after one of these starts a regular expression in one awk, and divides in another. */
const UNCLEAR = /^(\+\+|--|\$|length|\d\w*[a-z]|condition\))$/;

/** Whether a program can do no more than read its input and print. */
export function onlyPrints(script: string): boolean {
  if (!SUSPECT.test(script)) return true;
  const opened: string[] = [];
  let previous = "";
  let afterValue = false;
  /** How many brackets were open at the `print` of this statement. */
  let printDepth: number | undefined;
  let at = 0;
  const take = (form: RegExp): string | undefined => {
    form.lastIndex = at;
    const found = form.exec(script)?.[0];
    at += found?.length ?? 0;
    return found;
  };

  while (at < script.length) {
    if (script[at] === "/" && UNCLEAR.test(previous)) return false;
    const isRegex: boolean = script[at] === "/" && !afterValue;
    const redirects = script[at] === ">" && printDepth !== undefined && opened.length <= printDepth;
    let token = take(isRegex ? REGEX : redirects ? TO_TERMINAL : TOKEN);
    if (token === undefined || POWER.test(token)) return false;
    if (/^[ \t#]/.test(token)) continue;
    if (/^(\d.*)?printf?$/.test(token)) printDepth = opened.length;
    else if (token === ";" || token === "}" || (token === "\n" && afterValue)) printDepth = undefined;
    else if (token === "(") opened.push(previous);
    else if (token === ")" && /(if|while|for|switch)$/.test(opened.pop() ?? "")) token = "condition)";
    afterValue = isRegex || (/^[\w")\].]/.test(token) && !KEYWORD.test(token));
    previous = token;
  }
  return true;
}
