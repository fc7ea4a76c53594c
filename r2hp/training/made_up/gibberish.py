"""Made-up text that means nothing, in the ways that people and programs make it."""

import random
import string
from collections.abc import Callable, Sequence

_KEYBOARDS = [
    ["qwertyuiop", "asdfghjkl;", "zxcvbnm,."],
    ["asdfghjkl", "asdf", "jkl"],
    ["йцукенгшщзх", "фывапролдж", "ячсмитьбю"],
    ["ㅂㅈㄷㄱㅅㅛㅕㅑ", "ㅁㄴㅇㄹㅎㅗㅓㅏ"],
]
# Han, Hangul, kana, Cyrillic, Greek, arrows and shapes, box drawing, and emoji, as ranges of code points.
_SCRIPTS = [(0x4E00, 0x9FA5), (0xAC00, 0xD7A3), (0x3041, 0x3096), (0x430, 0x44F), (0x3B1, 0x3C9)]
_SYMBOLS = [(0x21, 0x40), (0x2190, 0x21FF), (0x2500, 0x26FF), (0x1F300, 0x1F64F)]
_SYLLABLES = [
    "lo rem ip sum do lor sit a met con sec te tur ad pis cing e lit sed ut en im qui nis us um ae is que".split(),
    [
        start + vowel + end
        for start in "bl fr gl sn z w kr pl m sk v".split()
        for vowel in "aeiou"
        for end in ("", "rp", "b", "zz", "nk")
    ],
    [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"],
]
# The commonest words of printers' placeholder text.
_PLACEHOLDER_WORDS = """
lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore et dolore magna aliqua
enim ad minim veniam quis nostrud exercitation ullamco laboris nisi aliquip ex commodo consequat duis aute irure
reprehenderit voluptate velit esse cillum fugiat nulla pariatur excepteur sint occaecat cupidatat proident sunt culpa
officia deserunt mollit anim laborum vestibulum pellentesque curabitur nullam mauris phasellus aenean vivamus donec
fusce praesent suspendisse maecenas etiam quisque nunc tincidunt fringilla faucibus ultricies sollicitudin euismod
""".split()
_WRONG_ENCODINGS = ["cp1252", "cp1251", "gbk", "shift_jis", "mac_roman"]
_WORDS = (4, 90)  # in a text


def gibberish_texts(count: int, prose: Sequence[str], rng: random.Random) -> list[str]:
    """`prose` is text in any languages, whose words and characters some styles scramble."""

    def mashing() -> Callable[[], str]:
        rows, longest = rng.choice(_KEYBOARDS), rng.choice([6, 12, 30])
        return lambda: "".join(rng.choices(rng.choice(rows), k=rng.randint(2, longest)))

    def characters() -> Callable[[], str]:
        first, last = rng.choice(_SCRIPTS + _SYMBOLS)
        return lambda: "".join(chr(rng.randint(first, last)) for _ in range(rng.randint(1, 7)))

    def codes() -> Callable[[], str]:
        alphabet = rng.choice([string.ascii_lowercase, string.hexdigits, string.digits, "01", string.printable[:94]])
        return lambda: "".join(rng.choices(alphabet, k=rng.randint(2, 12)))

    def nonsense() -> Callable[[], str]:
        syllables, real = rng.choice(_SYLLABLES), rng.choice(prose).split() * (rng.random() < 0.3)
        glue = [word for word in real if len(word) <= 3]
        return lambda: (
            rng.choice(glue) if glue and rng.random() < 0.4 else "".join(rng.choices(syllables, k=rng.randint(1, 4)))
        )

    def placeholder() -> Callable[[], str]:
        words = _PLACEHOLDER_WORDS[: rng.choice([30, 60, None])]
        return lambda: rng.choice(words)

    def salad() -> Callable[[], str]:
        start = rng.randrange(len(prose))  # neighbouring texts share a language
        text = " ".join(prose[max(start - 40, 0) : start + 40])
        words = text.lower().split()
        if len(text) > 15 * len(words):  # a script without spaces
            words = [text[at : at + 2] for at in range(0, len(text), 2)]
        distinct = sorted({word.strip(string.punctuation) for word in words if word[-1:].isalpha()}) or words
        return lambda: rng.choice(distinct)

    def loop() -> Callable[[], str]:
        text = rng.choice(prose)
        phrase = text[: rng.randint(2, 25)]
        return lambda: phrase

    def mojibake() -> Callable[[], str]:
        text = rng.choice([each for each in rng.choices(prose, k=20) if len(each.encode()) > 1.5 * len(each)] or ["é"])
        garbled = text.encode().decode(rng.choice(_WRONG_ENCODINGS), "replace")
        return lambda: garbled[(start := rng.randrange(len(garbled))) : start + 8]

    def write(word: Callable[[], str]) -> str:
        marks = rng.choice([[" "], [" "] * 9 + [". ", ", "], [" "] * 9 + ["!", "\n"], [""] * 5 + ["\uff0c", "。"]])
        return "".join(word() + rng.choice(marks) for _ in range(rng.randint(*_WORDS)))

    styles = [mashing, characters, codes, nonsense, nonsense, placeholder, salad, salad, loop, mojibake]
    return [write(styles[number % len(styles)]()) for number in range(count)]
