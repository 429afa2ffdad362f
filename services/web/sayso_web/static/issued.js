// A page with a new link, invite or token is the response to a form, and reloading it would post that form again.
// The server knows a repeat only for two days, so this makes a reload fetch the plain page instead.

history.replaceState(null, "", document.querySelector("[data-reload]").dataset.reload);
