// A page that shows a new link or invite is the response to a form, and reloading it would post that form again.
// The server knows a repeat only for two days, so this makes a reload fetch the person's page instead.

history.replaceState(null, "", document.querySelector("[data-person-page]").dataset.personPage);
