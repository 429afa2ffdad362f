-- The mark of a draft that waits after Request changes was also a name that a plugin could give a field.
UPDATE drafts SET awaiting = 'a correction' WHERE awaiting = 'changes';
