"""Tells a claim from an error that is quoted in order to reject it."""

import re

from validator.calc.prose.sentence import Sentence

# These are compiled on first use, since only a failing claim needs them.
_CONDEMNS = r"""(?ix)\b(?: myth|falsely|incorrect(?:ly)?|mistake[ns]?|mistakenly|erroneous(?:ly)?|typos?\b
      | wrongly|(?<!the\ )wrong|wrong(?=\ (?:number|figure|answer|value|result|total|product|sum|way|by))
      | (?<![a-z]=)(?<!:\ )false\b
      | misprint|slip\b|bogus|nonsense|untrue|impossible|inconsistent|spurious|retract\w*|withdrawn|debunked
      | rejected\b|superseded|disregard\w*|discard(?:ed)?\b|be\ ignored|ignore\ the|(?:known|a)\ bug|errat(?:a|um)\b
      | confus(?:ed|es)|transpos(?:es|ed|ing)\ (?:two|the|a)\ digit
      | sic\b|amended|corrected:|have\ us\ believe|cannot\ both
      | mis(?:read|state|quote|calculat|report|label|count|lead)\w*|contradict\w*|refut\w*
      | (?:an|the|that|this|its|their|arithmetic|unit|transcription|common|classic|in)\ error
      | corrected\ (?:on|from|in|here)|(?:since|been|was|now)\ (?:corrected|fixed|removed)
      | (?:earlier|previous|old|older|original|first|prior)\ (?:revision|version|draft|note|text|value|edit)
      | (?:previously|formerly|originally|used\ to|once)\ (?:said|say|read|claimed|claim|stated|state|listed|gave)
      | (?:not|n't|cannot|never)\ (?:\w+\ )?(?:add\ up|hold(?!\ (?:under|at|for|in|on|the|a)\b)|follow|compute
          |reconcile|square|squared|match|multiply\ out|repeat|quote|cite|copy|propagate
          |trust|believe|reproduce|right|true|correct|work\ out|survive|supported|check\ out)
      | it\ is\ not\s*(?:[.;,]|$)|which\ it\ is\ not|is\ not\ what|not\ the\ case
    )"""
# What stands before one of these is rejected; what follows it is the writer's own claim.
_CORRECTS = r"""(?ix)\b(?: should\ (?:read|be|have\ been|say)\ \W?(?=[0-9]) | corrected\ to
      | (?:correct|right|true|real)\ (?:figure|value|answer|product|ratio|total|sum|number|result|arithmetic)
    )"""
_TURNS = r"(?i);|\b(?:but|whereas|actually|really|in fact|instead)\b"
_COMPARES = r"(?i)\b(?:versus|vs|against|unlike|rather than|instead of)\b[^;]*[0-9]"
_SETTING = r"\w_\w+ (?:is |to )?false"
_REPORTS = r"(?i)\b(?:claim(?:s|ed|ing)?|says?|said|writes?|wrote|asserts?|insists?|advertis\w+)\b"
_DISSENTS = r"(?i)\b(?:but|not|yet|actually|really|although|though|whereas|only)\b|n't"
_REFERS_BACK = r"\W*(?:That|This|It|Which|Both|No|Wrong|Not)\b"
_QUOTE = r"""(?<!\w)(?:"[^"]{1,300}"|'(?:[^']|(?<=\w)'(?=\w)){1,300}'(?!\w))"""


def _is_condemned_after(rest: str) -> bool:
    """In `8.6 GiB, versus 717 GiB for the misreading`, it is the other figure that is condemned."""
    found = re.search(_CONDEMNS, rest) or re.search(_CORRECTS, rest)
    return bool(found and not re.search(_COMPARES, rest[: found.start()]))


def _is_condemned_before(lead: str, *, is_quoted: bool) -> bool:
    """In `that was wrong; 2 x 4 = 8`, the writer has turned to their own claim."""
    ends = [found.end() for found in re.finditer(_CONDEMNS, lead)]
    if not ends:
        return False
    since = lead[ends[-1] :]
    has_turned = re.search(_TURNS, since) or re.search(_CORRECTS, since)
    return is_quoted or not has_turned or bool(re.search(_REPORTS, since))


def _is_disputed(text: str, start: int, end: int, *, is_quoted: bool) -> bool:
    """Whether someone else's claim meets with dissent."""
    reports = list(re.finditer(_REPORTS, text[:end]))
    if not (is_quoted or reports):
        return False
    # Dissent between the report and the claim introduces the claim as the truth.
    opening = start if is_quoted else min(reports[-1].start(), start)
    return bool(re.search(_DISSENTS, f"{text[:opening]} {text[start:]}"))


def is_rejected(sentence: Sentence, span: tuple[int, int], following: str) -> bool:
    """`span` is the claim's, in the whole text; `following` is the start of the next sentence."""
    text = re.sub(_SETTING, lambda setting: "_" * len(setting.group()), sentence.text)
    start, end = span[0] - sentence.offset, span[1] - sentence.offset
    is_quoted = any(quote.start() < end and start < quote.end() for quote in re.finditer(_QUOTE, text))
    return (
        bool(re.search(_CONDEMNS, text[start:end]))
        or _is_condemned_after(text[end:])
        or _is_condemned_before(text[:start], is_quoted=is_quoted)
        or (bool(re.match(_REFERS_BACK, following)) and _is_condemned_after(following))
        or _is_disputed(text, start, end, is_quoted=is_quoted)
    )
