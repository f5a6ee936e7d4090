"""An Anki package. Every id is fixed, so importing it again updates the notes and adds no copies."""

import tempfile
import zlib
from pathlib import Path

import genanki

from steward.core import clock
from steward.core.i18n.translation import Reader
from steward.study.banks.entries import OWN_DECK, OWN_NOTE_TYPE
from steward.study.practice.exports.entries import Pictures, as_html, entries_of, with_pictures
from steward.study.results import Generated

_NOTE_TYPE = genanki.Model(
    OWN_NOTE_TYPE,
    "Steward card",
    fields=[{"name": "Front"}, {"name": "Back"}, {"name": "Source"}],
    templates=[
        {
            "name": "Card",
            "qfmt": "{{Front}}",
            "afmt": '{{FrontSide}}<hr id="answer">{{Back}}<p class="source">{{Source}}</p>',
        }
    ],
    css=".card { font: 20px/1.4 sans-serif; text-align: center } .source { font-size: 14px; opacity: 0.7 }",
)


def package(generated: Generated, reader: Reader, pictures: Pictures) -> bytes:
    decks: dict[str, genanki.Deck] = {}
    for entry in entries_of(generated, reader):
        name = "::".join([OWN_DECK, *entry.evidence.category.split("/")])
        deck = decks.setdefault(name, genanki.Deck(2**30 + zlib.crc32(name.encode()) % 2**30, name))
        fields = [
            with_pictures(entry.front, entry.evidence.pictures, "{}.jpg".format),
            with_pictures(entry.answer, entry.evidence.answer_pictures, "{}.jpg".format),
            as_html(entry.source),
        ]
        deck.add_note(genanki.Note(_NOTE_TYPE, fields, guid=genanki.guid_for(entry.evidence.id)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cards.apkg")
        media = {Path(folder, f"{each}.jpg"): content for each, content in pictures.items()}
        for file, content in media.items():
            file.write_bytes(content)
        genanki.Package(list(decks.values()), list(media)).write_to_file(
            path, timestamp=clock.now().timestamp()
        )
        return path.read_bytes()
