"""Tells a claim from an error that is quoted in order to reject it."""

import re

from validator.calc.prose.sentence import Sentence

# Compiled on first use, since only a failing claim needs it.
_REJECTS = r"""(?ix)\b(?: myth|wrong(?:ly)?|false(?:ly)?|incorrect(?:ly)?|mistake[ns]?|mistakenly|erroneous(?:ly)?|typo
      | misprint|slip|bogus|nonsense|untrue|impossible|inconsistent|spurious|retracted|withdrawn|debunked
      | mis(?:read|state|quote|calculat|report|label|count|lead)\w*|contradict\w*|refut\w*
      | (?:an|the|that|this|its|their|arithmetic|unit|transcription|common|classic|in)\ error
      | corrected\ (?:on|to|from|in|here)|(?:since|been|was|now)\ (?:corrected|fixed|removed)
      | (?:earlier|previous|old|older|original|first|prior)\ (?:revision|version|draft|note|text|value|edit)
      | (?:previously|formerly|originally|used\ to|once)\ (?:said|say|read|claimed|claim|stated|state|listed|gave)
      | should\ (?:read|be|have\ been|say)\ \W?[0-9]+
      | (?:correct|right|true|real)\ (?:figure|value|answer|product|ratio|total|sum|number|result)
      | (?:not|n't|cannot|never)\ (?:\w+\ )?(?:add\ up|hold|follow|compute|reconcile|square|squared|match
          |repeat|quote|cite|copy
          |trust|believe|reproduce|right|true|correct|work\ out|survive|supported|check\ out)
      | it\ is\ not\s*(?:[.;,]|$)|which\ it\ is\ not|is\ not\ what|not\ the\ case
    )"""
_REPORTS = re.compile(
    r"\b(?:claim(?:s|ed|ing)?|says?|said|writes?|wrote|asserts?|insists?|advertis\w+)\b", re.IGNORECASE
)
_DISSENTS = re.compile(r"\b(?:but|not|yet|actually|really|although|though|whereas|only)\b|n't", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\W*(?:That|This|It|Which|Both|No|Wrong|Not)\b")
_QUOTE = re.compile(r"""(?<!\w)(?:"[^"]{1,300}"|'(?:[^']|(?<=\w)'(?=\w)){1,300}'(?!\w))""")


def is_rejected(sentence: Sentence, span: tuple[int, int], following: str) -> bool:
    """`span` is the claim's, in the whole text; `following` is the start of the next sentence."""
    text = sentence.text
    if re.search(_REJECTS, text) or (_REFERS_BACK.match(following) and re.search(_REJECTS, following)):
        return True
    start, end = span[0] - sentence.offset, span[1] - sentence.offset
    quoted = any(quote.start() < end and start < quote.end() for quote in _QUOTE.finditer(text))
    return (quoted or bool(_REPORTS.search(text, 0, end))) and bool(_DISSENTS.search(text))
