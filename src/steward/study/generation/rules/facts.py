"""A fact that can be asked about, and the sentences that are fit to give one."""

import re
from dataclasses import dataclass
from functools import cached_property

from steward.study.documents.formats import stem_of
from steward.study.documents.language import Language, roots, word_set, words
from steward.study.generation.rules.kinds import head_of, kind_of
from steward.study.library.contents import Passage

GAP = "________"
LONGEST_SENTENCE = 230

_MARKUP = re.compile(
    r"^(?:[-*•◦▪■●>]\s*|\d{1,2}[.)] )+(?<!\*\*)|\*+|(?<!\w)_+|_+(?!\w)|`| \((?:see )?[a-f]?\)"
)
_CODE_OR_DEBRIS = re.compile(r"[\\{}|#@$^\[\]\ufffd]|https?:| [.,](?:\s|$)|\. \.")
# Words that lean on an earlier sentence, or on a figure.
_LEANING: dict[Language, frozenset[str]] = {
    "en": word_set("""
        above additionally again also another chapter consequently earlier example figure finally following
        former furthermore he hence her here his however i instead just latter likewise moreover next
        opposite our previous previously second section she similarly table then therefore these third this
        those thus us we whereas you your
    """),
    "pl": word_set("""
        bowiem dlatego drugi druga drugie go ich inna inne inny innym innych jednak jednakże jego jej ją je
        kolejna kolejne kolejnego kolejny kolejnych kolei mimo mu następna następne następnie następny
        natomiast nich niego niej nim nimi on ona one oni ono ostatecznie podobnie ponadto ponownie poniższa
        poniższe poniższych poniższym poprzednich poprzednim poniższy potem powyższy później również rozdziale
        rysunek rysunku ta tabela tabeli taka taki takie także tam te tego tej ten też tu tutaj tych tym tymi
        tą tę wcześniej więc wreszcie wtedy wówczas zatem zaś
    """),
}
_LEANING_OPENERS = word_set("""
    although and because both but each either it its most neither one or other others since so some such
    that their there they when while ale czyli i lecz oba obie to
""")


def leans(text: str, language: Language) -> bool:
    """It makes no sense apart from what is around it."""
    found = words(text.replace("also called", ""))
    return bool(
        _LEANING_OPENERS.intersection(found[:1])
        or _LEANING[language].intersection(found)
        or _CODE_OR_DEBRIS.search(text)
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
        return " ".join(_MARKUP.sub("", self.quote).split())

    @property
    def topic(self) -> str:
        """Its heading without the number, or else its file's name."""
        name = self.passage.heading or stem_of((self.passage.file or "").rpartition("/")[2])
        return re.sub(r"^[\d.]+ ", "", name)

    @cached_property
    def stands_alone(self) -> bool:
        return (
            len(words(self.text)) > 3
            and len(self.text) <= LONGEST_SENTENCE
            and not leans(self.text, self.language)
        )

    @property
    def is_whole(self) -> bool:
        return self.text.endswith(".") and (self.text[0].isupper() or self.text[0].isdigit())


@dataclass(frozen=True)
class Fact:
    sentence: Sentence
    stem: str
    answer: str
    merit: float
    form: str
    """Only an answer of the same form fits the gap: a plural, a Polish case, a year."""
    genus: str = ""
    """What its definition says that it is, such as a hormone."""
    card: tuple[str, str] | None = None
    """Front and back, where the term asks for its meaning and not the other way round."""
    is_a_class: bool = False
    """It is "a hinge joint", and not "the elbow joint", which is one."""
    distractors: tuple[str, ...] = ()
    """Wrong answers that need no other fact, nearest first."""

    @cached_property
    def head(self) -> str:
        return head_of(self.answer, self.sentence.language)

    @cached_property
    def clues(self) -> set[str]:
        """The roots of the words that point at the answer."""
        return roots(self.stem) - roots(f"{self.head} {self.genus} called known type")

    @cached_property
    def kind(self) -> str:
        return kind_of(self.head, self.genus)
