"""Tables and lists that follow the records. `kbcheck query` shares their rows."""
