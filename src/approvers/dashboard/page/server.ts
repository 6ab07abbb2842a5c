/** Behind an editor's port proxy, the page is not at the top of its site. */
const ROOT = location.pathname.replace(/\/(approve\/[\w-]+)?$/, "");

/** The server answered, with an error. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Takes the token out of the address. Unlike a cookie, this storage is not shared with other ports of the same host. */
export function keepToken(): void {
  if (location.hash) sessionStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  addEventListener("hashchange", () => location.reload());
}

export async function call<Reply>(path: string, body?: object): Promise<Reply> {
  const response = await fetch(ROOT + path, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${sessionStorage.getItem("token")}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    // Under no-referrer, some browsers send a null Origin.
    referrerPolicy: "same-origin",
  });
  const reply = (await response.json()) as Reply & { error: string };
  if (!response.ok) throw new Refusal(reply.error, response.status);
  return reply;
}
