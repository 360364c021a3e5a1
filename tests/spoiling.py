"""A check that needs no labels: spoil the result of each claim that holds, and see what the engine says."""

import re
from decimal import Decimal

from validator.claims.prose.reader import read_claims
from validator.model import Place
from validator.text.figures import figures_in
from validator.text.markdown import field_page

_DIGITS = re.compile(r"([0-9][0-9,]*(?:\.[0-9]+)?)([eE][-+]?[0-9]+)?")


def results_that_hold(text):
    spans = (
        each.claim.figure_place.span
        for each in read_claims(Place(""), field_page(text))
        if each.verdict == "holds"
    )
    return [
        figure
        for span in spans
        for figure in figures_in(text, *span)
        if figure.span == span and not figure.is_bound
    ]


def times(text, figure, factor):
    start, end = figure.digits
    if (found := _DIGITS.fullmatch(text, start, end)) and figure.value and not figure.upper:
        value = Decimal(found[1].replace(",", "")) * Decimal(factor)
        return text[:start] + f"{value:{',' * (',' in found[1])}f}" + text[found.end(1) :]
    return None


def still_holding(text, factor):
    """The spoiled texts whose spoiled result is confirmed."""
    for figure in results_that_hold(text):
        spoiled = times(text, figure, factor)
        if spoiled and any(each.start == figure.start for each in results_that_hold(spoiled)):
            yield spoiled
