// The app's HTML files and their headers. URLs are relative and no script is inline, so the app
// works from any folder of any host, under a strict policy.

/** The tester calls whichever agent its user names, so `connect-src` alone is open. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src http: https:",
  "frame-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/** Only the embed may be framed. */
const HEADERS = `/*
  Content-Security-Policy: ${POLICY}; frame-ancestors 'none'
  X-Content-Type-Options: nosniff
  Referrer-Policy: no-referrer

/embed
  ! Content-Security-Policy
  Content-Security-Policy: ${POLICY}

/assets/*
  Cache-Control: public, max-age=31536000, immutable
`;

/**
 * @param {string[]} assets the names of the hashed files
 * @returns {Record<string, string>} each file's text, by its path
 */
export function pages(assets) {
  /**
   * @param {string} name
   * @param {string} title
   * @param {string} script
   * @param {string} [wasm] the module to fetch early
   */
  function page(name, title, script, wasm) {
    const up = name === "tester" ? "" : "../";
    /** @param {string} stem @param {string} type */
    const asset = (stem, type) => `${up}assets/${assets.find((file) => file.startsWith(`${stem}-`) && file.endsWith(type))}`;
    return `<!doctype html>
<html lang="en" data-page="${name}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${title}</title>
<link rel="icon" href="${up}icon.svg">
<link rel="stylesheet" href="${asset("app", ".css")}">
${wasm ? `<link rel="preload" href="${asset(`${wasm}_bg`, ".wasm")}" as="fetch" crossorigin>` : ""}
<script type="module" src="${asset(script, ".js")}"></script>
<body><noscript>Cardstock needs JavaScript.</noscript></body>
</html>
`;
  }
  return {
    "index.html": page("tester", "Tester · Cardstock", "main", "tester"),
    "editor/index.html": page("editor", "Cards · Cardstock", "main", "editor"),
    "embed/index.html": page("embed", "Cardstock", "main"),
    "oauth/index.html": page("oauth", "Signing in · Cardstock", "oauth"),
    _headers: HEADERS,
  };
}
