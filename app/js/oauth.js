// The page that an OAuth provider returns to. It hands the query to the tester, and closes.
const answer = { cardstockSignIn: location.search };
history.replaceState(null, "", location.pathname);
// Some providers cut the tie to the opener, and a frame on another site does not hear the channel.
opener?.postMessage(answer, location.origin);
new BroadcastChannel("cardstock").postMessage(answer);
document.body.textContent = "You can close this window.";
close();
