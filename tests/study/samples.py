"""Small materials of the project's own, and a writer of small PDFs."""

import io

from PIL import Image, ImageDraw, ImageFont

HEART = """\
# The heart

## Valves

The mitral valve is the valve that lies between the left atrium and the left ventricle.
The tricuspid valve is the valve that guards the way from the right atrium to the right ventricle.
The aortic valve is the valve that keeps ejected blood from falling back out of the great artery.
The pulmonary valve is the valve that opens toward the lungs with every beat.

## Cardiac cycle

The phase in which the chambers contract and eject blood is called systole.
The phase in which the chambers relax and fill again is called diastole.
Atrial contraction lasts about 100 ms.
It is followed by a short pause.
"""

KRAZENIE = """\
# Układ krążenia

## Zaburzenia rytmu

- Tachykardia – przyspieszenie czynności serca powyżej stu uderzeń na minutę
- Bradykardia – zwolnienie czynności serca poniżej sześćdziesięciu uderzeń na minutę
- Asystolia – całkowity brak czynności elektrycznej mięśnia sercowego
- Ekstrasystolia – skurcz dodatkowy pojawiający się przed czasem

## Budowa

Zastawka zapobiega cofaniu się krwi z komory do przedsionka. Serce dorosłego człowieka waży około 300 g.
Osierdzie to podwójny worek surowiczy otaczający serce. Wsierdzie to cienka błona wyściełająca jamy serca.
Śródsierdzie to najgrubsza warstwa ściany zbudowana z mięśnia poprzecznie prążkowanego.
"""

MITRAL = "The mitral valve is the valve that lies between the left atrium and the left ventricle."


def pdf(pages, *, catalog="", trailer=""):
    """Each page is a list of lines, and a line is its text or (size, text)."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        lines = [line if isinstance(line, tuple) else (11, line) for line in page]
        drawn = " ".join(f"/F {size} Tf 0 -{size + 4} Td {_shown(text)}" for size, text in lines)
        stream = f"BT 50 780 Td {drawn} ET"
        resources = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{resources}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    ending = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{ending}".encode("cp1252")


def _shown(text):
    return text if text.endswith("TJ") else f"({text}) Tj"


def locked_pdf():
    keys = f"/O<{'1' * 64}>/U<{'2' * 64}>"
    return pdf([["Secret"]], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>/ID[<00><00>]")


def scan(text):
    picture = Image.new("L", (1200, 400), "white")
    ImageDraw.Draw(picture).text((60, 150), text, font=ImageFont.load_default(56))
    file = io.BytesIO()
    picture.save(file, "PDF")
    return file.getvalue()


def written(number, **changes):
    """A sound question on HEART, as a model writes it."""
    question = {
        "question": f"Which valve lies on the left, in wording {number}?",
        "correct": f"Mitral {number}",
        "wrong": ["Aortic", "Tricuspid", "Pulmonary"],
        "quote": MITRAL,
    }
    return question | changes


def to_save(number, **changes):
    """The same, as an assistant saves it."""
    question = written(number, **changes)
    answers = [{"option": question.pop("correct"), "isCorrect": True}]
    return {
        "answers": answers + [{"option": option, "isCorrect": False} for option in question.pop("wrong")]
    } | question


def key_of(question):
    """The right answer's place and text."""
    ((place, answer),) = (each for each in enumerate(question["data"]["answers"]) if each[1]["isCorrect"])
    return place, answer["option"]


def bank(questions):
    """Wolfmed's records, from each stem's options. A star marks a key."""
    return [
        {
            "meta": {"course": "nursing", "category": "basics"},
            "data": {
                "question": stem,
                "answers": [
                    {"option": each.removeprefix("*"), "isCorrect": each[0] == "*"} for each in options
                ],
            },
        }
        for stem, options in questions.items()
    ]
