"""The words that say whether a rate counts one direction or both."""

ONE_WAY = (
    *("unidirectional", "unidirectionally", "uni-directional", "one-way", "one way", "each way", "simplex"),
    *(
        "per direction",
        "a direction",
        "each direction",
        "one direction",
        "either direction",
        "per dir",
        "egress",
    ),
)
BOTH_WAYS = (
    *("bidirectional", "bidirectionally", "bi-directional", "bidir", "bidi", "two-way", "both ways"),
    *("both directions", "two directions", "duplex", "full-duplex"),
)
