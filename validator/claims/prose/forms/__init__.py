"""Reads claims that are made in words, such as ratios, shares and conversions.

Each form is closed: a word names the relation, its clause holds no other figure, and the units agree. Where two
forms read one figure, the one that is listed first has it.
"""

from validator.claims.prose.forms import brackets, comparisons, restatements, shares

FORMS = (*comparisons.FORMS, *shares.FORMS, *restatements.FORMS, *brackets.FORMS, comparisons.lone_ratio)
