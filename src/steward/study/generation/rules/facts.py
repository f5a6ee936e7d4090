"""A fact that can be asked about, and the sentences that are fit to give one."""

import re
from dataclasses import dataclass
from functools import cached_property

from steward.study.documents.language import Language, roots, word_set, words
from steward.study.library.contents import Passage

LONGEST_SENTENCE = 300
ENTRY = "entry"
"""The form of a term that stands by itself, before its meaning."""
PLAINLY_MARKED = 3
"""The merit of a term that is in bold, a heading or a table's cell."""

BULLET = re.compile(r"^(?:[-*+>] +|[•◦▪■●○‣➢✓\ue000-\uf8ff] *|(?:\d{1,2}|[a-z])[.)] +)+")
# Only pairs at the edges of words, so that 2*weight*0.1 keeps its signs.
_MARKUP = re.compile(
    r"`(?P<code>[^`]+)`|\[(?P<link>[^][]+)\]\([^()]*\)"
    r"|(?<![\w*])(?P<mark>\*{1,3}|_{1,3})(?P<stressed>[^\s*_](?:.{0,400}?\S)??)(?P=mark)(?![\w*])|\B\*\*|\*\*\B"
)
_BOLD = re.compile(r"(\*\*|__)([^*_]+)\1")
_DEBRIS = re.compile(r"[\\{}|#@$^\[\]\ufffd]|</?\w+>|://|www\.| [.,](?:\s|$)|\. ?\.|…|[:?]$")
_GLOSSARY = re.compile(
    r"(glossary|(key )?terms|terminology|definitions?|vocabulary|słowni\w+|pojęcia|definicj[ae])\b"
)
# Words that lean on an earlier sentence, a figure, or the lecture itself.
_LEANING: dict[Language, frozenset[str]] = {
    "en": word_set("""
        again also another chapter consequently earlier example figure finally following former furthermore he
        hence her here his however i instead latter let likewise moreover my next our previous previously she
        similarly slide then therefore these this those thus us we
    """),
    "pl": word_set("""
        bowiem dlatego inna inne inny innym jednak kolei kolejna kolejne kolejny następnie natomiast on ona
        one oni ono podobnie ponadto poniższa poniższe poniższy poniższych potem powyższy również rozdziale
        rysunek rysunku ta tabela tabeli taka taki takie także tam te tej ten też tu tutaj tych tym tę więc
        wtedy wówczas zatem zaś
    """),
}
_LEANING_OPENERS = word_set("""
    although and because both but each either it its most neither one or other others see since so some such
    that their there they ale czyli i ich jego jej lecz oba obie patrz to
""")


def plain(text: str) -> str:
    """Without Markdown's marks."""
    return _MARKUP.sub(lambda span: span["code"] or plain(span["link"] or span["stressed"] or ""), text)


def leans(text: str, language: Language) -> bool:
    """It makes no sense apart from what is around it."""
    found = words(re.sub(r"also (called|known)|\bi\.e\.|(?<=[a-z] )I\b(?! [a-z])", "", text))
    return bool(
        _LEANING_OPENERS.intersection(found[:1])
        or _LEANING[language].intersection(found)
        or _DEBRIS.search(text)
        or text.count("(") != text.count(")")
    )


@dataclass(frozen=True)
class Sentence:
    quote: str
    passage: Passage
    position: int
    """Of its passage, among all that are looked at."""
    language: Language

    @cached_property
    def text(self) -> str:
        return " ".join(plain(BULLET.sub("", self.quote)).split())

    @cached_property
    def bold(self) -> list[str]:
        marked = [found[2] for found in _BOLD.finditer(self.quote)]
        above = self.passage.text.partition(self.quote)[0] if self.passage.bold else ""
        marked += [each for each in self.passage.bold if each in self.quote and each not in above]
        return [plain(each).strip(" :–—-.,") for each in marked]

    @cached_property
    def topic(self) -> str:
        """Its heading without the number. "Glossary" names no topic."""
        name = self.passage.heading or ""
        name = re.sub(r"^[\W\d]+ |,? \(?(cont|continued|cd|c\.d)\.?\)?$", "", plain(name)).rstrip(" :.")
        return "" if _GLOSSARY.match(name.lower()) else name

    @cached_property
    def stands_alone(self) -> bool:
        is_sized = len(words(self.text)) > 3 and len(self.text) <= LONGEST_SENTENCE
        return is_sized and not leans(self.text, self.language)

    @property
    def is_whole(self) -> bool:
        return self.text.endswith(".") and (self.text[0].isupper() or self.text[0].isdigit())

    def in_context(self, text: str, answer: str = "") -> str:
        """After its topic, unless the text names that already or the topic would give the answer away."""
        topic = roots(self.topic)
        if topic <= roots(text) or self.topic.endswith("?") or (answer and roots(answer) <= topic):
            return text
        return f"{self.topic}: {text}"


@dataclass(frozen=True)
class Fact:
    sentence: Sentence
    stem: str
    answer: str
    form: str
    """Only an answer of the same form is offered beside it: a plural, a Polish case, a table's column."""
    merit: float
    """How plainly the author marked it."""
    card: tuple[str, str] | None = None
    """Front and back, where the term asks for its meaning and not the other way round."""
    is_a_value: bool = False
    """The answer is what a label or a column says of a subject, and no term."""

    @cached_property
    def clues(self) -> set[str]:
        """The roots of the words that point at the answer."""
        return roots(self.sentence.text) - roots(self.answer)
