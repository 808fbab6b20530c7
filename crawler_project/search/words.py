"""What counts as the same word.

Text is folded here and FTS5 only splits it at ASCII punctuation. Its own ``unicode61`` tokenizer
takes a Chinese sentence for one word, and keeps Greek accents and full-width letters.
"""

import re
import unicodedata
from functools import lru_cache

SIGNS = "+#"
"""Each is a token, or C++ and C# would both be C."""
TOKENIZER = f"ascii tokenchars '{SIGNS}'"
IN_TOKEN = r"[0-9a-z+#\x80-\U0010ffff]"
BETWEEN_TOKENS = f"[^{IN_TOKEN[1:]}"

_TOKEN = re.compile(f"{IN_TOKEN}+")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_HALF_WIDTH_KANA = re.compile(r"[\uff61-\uff9f]+")
# Accents, Hebrew and Arabic vowel points, and marks that only steer how a word is drawn.
# The marks of other scripts spell the word.
_IGNORED = re.compile(
    r"[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"
    r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670"
    r"\xad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
)
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not set words apart.
_UNSPACED = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u31ff\u3400-\u9fff"
    r"\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)
# Unicode does not take these apart, though people type them so.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
)


def tidy(text: str) -> str:
    """Text as it is shown, composed so that it can be folded one character at a time."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return _HALF_WIDTH_KANA.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def fold(text: str) -> str:
    """Without case or accents, and with each character of an unspaced script as a word.

    ``fold(a + b) == fold(a) + fold(b)``, which lets a match be traced back to the text.
    """
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: "".join(map(_fold_character, run[0])), text)
    text = text.lower()
    for sign in SIGNS:
        text = text.replace(sign, f" {sign} ")
    return text


def tokens_of(text: str) -> list[str]:
    """Exactly those that the index has for the text."""
    return _TOKEN.findall(fold(text))


def is_unspaced(token: str) -> bool:
    return _UNSPACED.match(token) is not None


@lru_cache(maxsize=50_000)
def _fold_character(character: str) -> str:
    # "Lamp™" is not "lamptm".
    if unicodedata.category(character) == "So":
        return " "
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    bare = unicodedata.normalize("NFC", _IGNORED.sub("", apart)).translate(_PLAIN)
    return "".join(map(_spaced, bare))


def _spaced(character: str) -> str:
    if character.isascii():
        return character
    if unicodedata.category(character)[0] not in "LMN":
        return " "
    return f" {character} " if is_unspaced(character) else character
