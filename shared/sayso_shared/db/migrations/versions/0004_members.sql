-- A list may be shared with other people.
SELECT;
