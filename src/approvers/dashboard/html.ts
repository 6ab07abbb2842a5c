import { createHash } from "node:crypto";
import { SCRIPT, STYLE } from "./assets.macro";

const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** With no trusted type allowed, the browser itself refuses to turn any string into markup. */
export const CONTENT_POLICY = [
  "default-src 'none'",
  `script-src ${hashOf(SCRIPT)}`,
  `style-src ${hashOf(STYLE)}`,
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

export const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<title>Assent</title>
<style>${STYLE}</style>
<header>
  <h1>Assent</h1>
  <span id="count" role="status"></span>
  <button id="toggle" aria-controls="queue" aria-expanded="false">Queue</button>
  <button id="next" aria-keyshortcuts="n" disabled>Next <kbd aria-hidden="true">N</kbd></button>
</header>
<p id="notice" role="alert"></p>
<nav id="queue" aria-label="Requests">
  <h2>Waiting</h2>
  <div id="waiting" role="group" aria-label="Waiting"></div>
  <h2>History</h2>
  <div id="history" role="group" aria-label="History"></div>
</nav>
<main>
  <article id="card" tabindex="0" aria-label="Request"><p class="empty">No request is open.</p></article>
  <footer id="bar" hidden>
    <p id="state" role="status"></p>
    <fieldset id="answers" disabled>
      <input id="message" maxlength="4000" autocomplete="off" aria-label="Message for the agent"
        placeholder="Message for the agent, if you reject">
      <button id="deny">Reject</button>
      <button id="always">Approve always</button>
      <button id="approve">Approve once</button>
    </fieldset>
  </footer>
</main>
<script type="module">${SCRIPT}</script>
</html>`;
