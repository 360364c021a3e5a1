"""Works out which record, document or file a name or a link means."""
