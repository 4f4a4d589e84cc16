// Talks to the server, and puts every failure into words for the user.

export const server = { token: "", timeoutSeconds: 10 };

// The server refuses a request itself when its time is up. The page waits this much longer for that answer.
const graceSeconds = 2;

// `cause` is the server's, or "unreachable", "no_answer" or "bad_answer".
const failure = (cause, message) => new Error(message, { cause });

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

// fetch throws on a header with characters beyond Latin-1, and such a mistyped token would pass for a network failure.
const headerValue = (text) => String.fromCharCode(...new TextEncoder().encode(text));

// Sends `body` as JSON, or a GET if there is none.
export async function ask(route, body, signal) {
  const seconds = server.timeoutSeconds + graceSeconds;
  const deadline = AbortSignal.timeout(Math.ceil(1000 * seconds));
  let response, text;
  try {
    response = await fetch(route, {
      method: body ? "POST" : "GET",
      headers: {
        "Content-Type": "application/json",
        // A proxy may replace the Host without saying so, and the server would then take this page for another site.
        "X-Forwarded-Host": location.host,
        ...(server.token && { Authorization: `Bearer ${headerValue(server.token)}` }),
      },
      body: JSON.stringify(body),
      signal: AbortSignal.any([signal, deadline]),
    });
    text = await response.text();
  } catch {
    signal.throwIfAborted();
    if (deadline.aborted) throw failure("no_answer", `The server has not answered in ${Math.round(seconds)} seconds.`);
    throw failure("unreachable", "The server cannot be reached. Is “tanto serve” still running?");
  }
  signal.throwIfAborted();
  return read(response, text);
}

function read({ ok, status }, text) {
  let answer;
  try {
    answer = JSON.parse(text);
  } catch {
    // A proxy has answered in the server's place.
  }
  if (ok && answer) return answer;
  if (status === 401) throw failure("unauthorized", server.token ? "The server refused that token. Check it, and try again." : "This server needs its token.");
  if (status === 413) throw failure("body_too_large", "The code is larger than this server takes. Paste a part of it, or raise --max-body.");
  if (status === 429) throw failure("queue_full", "The server is busy.");
  if (typeof answer?.error === "string") throw failure(answer.cause, sentence(answer.error));
  throw failure("bad_answer", `The answer, with status ${status}, is not Tanto's. Is “tanto serve” running behind this address?`);
}

// The server counts UTF-8 bytes, and JavaScript counts UTF-16 units.
export function inCharacters(source, patches) {
  const bytes = new TextEncoder().encode(source);
  const offset = (at) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, at)).length;
  return patches.map((patch) => ({ ...patch, start: offset(patch.start), end: offset(patch.end) }));
}
