"""The front ends for claims in data: the `claims` list of a record, and the derived checks of the configuration."""
