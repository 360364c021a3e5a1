"""When two values of a `unique` field are one: as addresses, as arXiv papers, or as names."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from validator.refs.spelling import name_key

_ARXIV = re.compile(
    r"(?:arxiv:\s*|(?:https?://)?(?:(?:\w+\.)*arxiv\.org/(?:abs|pdf|html)/|(?:dx\.)?doi\.org/10\.48550/arxiv\.))?"
    r"([0-9]{4}\.[0-9]{4,5}|[a-z-]+(?:\.[a-z]{2})?/[0-9]{7})(?:v[0-9]+)?(?:\.pdf)?/?(?:[?#].*)?",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?:(?:https?:)?//|www\.|(?=(?:[a-z0-9-]+\.)+[a-z]{2,}/))\S+", re.IGNORECASE)
_TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_hs(?:enc|mi)|_g[al]|(?:g|fb|d|y|ms|tw)cli?k?id|igshid|ref_src|spm|trk|ncid",
    re.IGNORECASE,
)


def identity(value: str) -> str:
    """Returns a key that two values share if they are the same arXiv paper, web address or name."""
    value = value.strip()
    if paper := _ARXIV.fullmatch(value):
        return f"arxiv:{paper[1].lower()}"
    if _ADDRESS.fullmatch(value):
        try:
            url = urlsplit(value if "//" in value[:8] else f"//{value}")
        except ValueError:
            return value
        query = sorted(
            pair for pair in parse_qsl(url.query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0])
        )
        return (
            f"{url.netloc.lower().removeprefix('www.')}{unquote(url.path).rstrip('/')} {query} {url.fragment}"
        )
    # `Mamba-2 8B` is not `Mamba 2.8B`.
    return name_key(re.sub(r"(?<=[0-9])\.(?=[0-9])", "·", value))
