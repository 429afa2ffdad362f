// Counts new messages in the title of a tab that is out of sight, so that a reminder is noticed.

const title = document.title;
let latest = null;
let unread = 0;

function draw() {
  // Shared, so that what is read in one tab is read in all.
  if (!document.hidden && latest) localStorage.setItem("read", latest);
  if (localStorage.getItem("read") === latest) unread = 0;
  document.title = unread ? `(${unread}) ${title}` : title;
}

/** Records that the chat has reached `mark`, with this many new messages. */
export function count(mark, messages) {
  latest = mark;
  unread += messages;
  draw();
}

addEventListener("visibilitychange", draw);
addEventListener("storage", draw);
