"""The commands that only answer a question: `claims`, `calc`, `quotes`, `refs`, `graph` and `report`."""
