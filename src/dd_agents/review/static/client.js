// Requests to our server. The token is kept in local storage, which unlike a cookie belongs to this one port.

const VIEWS = "/view";
const offered = new URLSearchParams(location.hash.slice(1)).get("token");
if (offered) history.replaceState(null, "", location.pathname + location.search);

function send(address, token, signal) {
  return fetch(VIEWS + address, { headers: { Authorization: `Bearer ${token}` }, signal });
}

// Any site can send the browser here with a token, so one is kept only if it works.
export async function signIn() {
  if (offered && (await send("/verify", offered).catch(() => null))?.ok) localStorage.setItem("token", offered);
}

export function get(address, signal) {
  return send(address, localStorage.getItem("token"), signal);
}

// The address bar's form of a response's address, after any redirect.
export function addressOf(response) {
  const { pathname, search } = new URL(response.url);
  return pathname.slice(VIEWS.length) + search;
}
