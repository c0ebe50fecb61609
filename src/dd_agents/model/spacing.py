"""The scripts in which spaces do not show where a word ends.

Each constant is the inside of a character class, for `re` or `regex`: `re.compile(f"[{HAN_AND_KANA}]")`.
"""

HAN_AND_KANA = (
    "\u3005-\u3007\u3021-\u3029\u3031-\u3035\u3038-\u303c"  # repeat marks and numerals
    "\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f\U0001aff0-\U0001b16f"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
"""The letters of Chinese and Japanese."""

WIDE_PUNCTUATION = (
    "\u3001-\u3004\u3008-\u3020\u302a-\u3030\u3036\u3037\u303d-\u303f\ufe30-\ufe4f"
    "\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"
)
"""The marks that go with them, such as `。`, `「` and `（`."""

_WIDE_DIGITS_AND_LETTERS = "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"

SET_WITHOUT_SPACES = HAN_AND_KANA + WIDE_PUNCTUATION + _WIDE_DIGITS_AND_LETTERS
"""For writing text: no space belongs beside these, even where a line broke.

Korean has spaces between words and Thai between phrases, so neither is here.
"""

_HANGUL = "\u1100-\u11ff\u3131-\u318e\ua960-\ua97f\uac00-\ud7ff\uffa0-\uffdc"
# These four leave out the scripts' own digits, since a number is one word.
_THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
_LAO = "\u0e81-\u0ecf\u0edc-\u0edf"
_KHMER = "\u1780-\u17d3\u17d7\u17dc\u17dd"
_MYANMAR = "\u1000-\u103f\u1050-\u108f\u109a-\u109d\ua9e0-\ua9ef\ua9fa-\ua9fe\uaa60-\uaa7f"

SOUTHEAST_ASIAN = _THAI + _LAO + _KHMER + _MYANMAR
"""Letters of the scripts that put spaces between phrases, and none between words."""

UNSPACED_LETTERS = HAN_AND_KANA + SOUTHEAST_ASIAN + _HANGUL
"""For finding text: a word may start or end at any of these, so each counts as a word.

Korean is here because it joins particles to its words.
"""
